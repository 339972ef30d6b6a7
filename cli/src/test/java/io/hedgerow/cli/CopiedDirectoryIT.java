package io.hedgerow.cli;

import static io.hedgerow.cli.process.ServeCluster.MEMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes whose data directories are copies. */
@Tag("thorough")
class CopiedDirectoryIT {
    private ServeCluster cluster;

    @TempDir
    Path dir;

    @BeforeEach
    void start() throws IOException {
        cluster = new ServeCluster(dir, Protocol.QUEPAXA);
        cluster.start(MEMBERS);
        cluster.client("a").put("key", "old");
    }

    @AfterEach
    void stop() throws IOException {
        cluster.close();
    }

    @Test
    void aMemberPutBackFromACopyCannotHelpAnotherToMissAWrite() throws IOException {
        cluster.stop("b");
        copy("b");
        cluster.start(List.of("b"));
        cluster.stop("c");
        cluster.client("a").put("key", "new");
        cluster.stop("a");
        cluster.stop("b");
        putBack("b");

        List<Program> forgetful = List.of(cluster.launch("b"), cluster.launch("c"));
        forgetful.forEach(member -> member.awaitText("serves clients"));
        assertThatThrownBy(() -> cluster.client("c").get("key")).hasMessageStartingWith("503");

        cluster.start(List.of("a"));
        assertAllRead("new");
        // Nobody has done anything about b, and it votes again.
        cluster.process("b").awaitText("has its vote back");
        cluster.stop("a");
        cluster.client("b").put("key", "newer");
        assertThat(cluster.client("c").get("key")).isEqualTo("newer");
    }

    @Test
    void aWholeClusterMovedToNewDirectoriesStartsUnaided() throws IOException {
        MEMBERS.forEach(cluster::stop);
        for (String member : MEMBERS) {
            copy(member);
            putBack(member);
        }
        cluster.start(MEMBERS);
        assertAllRead("old");
        cluster.client("b").put("key", "new");
        assertAllRead("new");
    }

    private void assertAllRead(String value) throws IOException {
        for (String member : MEMBERS) {
            cluster.awaitServing(member);
            assertThat(cluster.client(member).get("key")).as(member).isEqualTo(value);
        }
    }

    private void copy(String member) {
        Program.start(dir, List.of("cp", "-a", member, member + ".copy")).awaitSuccess();
    }

    private void putBack(String member) throws IOException {
        Files.move(cluster.dataDir(member), dir.resolve(member + ".replaced"));
        Files.move(dir.resolve(member + ".copy"), cluster.dataDir(member));
    }
}
