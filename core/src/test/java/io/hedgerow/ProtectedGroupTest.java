package io.hedgerow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Node;
import io.hedgerow.internal.wire.Levels;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A group that some members protect, in a cluster where another does not. */
class ProtectedGroupTest {
    @TempDir
    Path root;

    @Test
    void aMemberThatMissedTheGroupsWholeLifeDoesNotCreateItAgain() throws IOException {
        try (LocalCluster cluster = new LocalCluster(root, "a", "b", "c").startAll()) {
            for (String name : cluster.addresses.keySet())
                cluster.node(name).ready().join();
            cluster.node("c").close();
            cluster.ledger("a");
            cluster.node("a").deleteGroup("book").join();

            startProtecting(cluster, "c");

            assertThatThrownBy(() -> cluster.ledger("c"))
                    .hasMessageContaining("group 'book', which held the accounts, has been deleted");
        }
    }

    @Test
    void otherGroupsComeAndGoBesideIt() throws IOException {
        try (LocalCluster cluster = new LocalCluster(root, "a")) {
            Node node = startProtecting(cluster, "a");
            node.createGroup("earlier", "ledger").join();
            Ledger.write(cluster.ledger("a"), "x");

            node.deleteGroup("earlier").join();
            node.createGroup("earlier", "ledger").join();

            assertThat(Ledger.read(cluster.ledger("a"))).isEqualTo("x");
        }
    }

    @Test
    void aDirectoryOfTheFirstLevelOpensWithoutIt() throws IOException {
        try (LocalCluster cluster = new LocalCluster(root, "a").with(node -> node.newestLevel(Levels.FIRST))) {
            Node unguarded = cluster.start("a");
            cluster.ledger("a");
            unguarded.deleteGroup("book").join();
            unguarded.close();

            startProtecting(cluster, "a");

            assertThat(Ledger.read(cluster.ledger("a"))).isEmpty();
        }
    }

    private static Node startProtecting(LocalCluster cluster, String name) throws IOException {
        return cluster.start(
                name, cluster.builder(name).founders(cluster.addresses).protectGroup("book", "the accounts"));
    }
}
