package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.Jar;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which nodes a cluster of real processes takes as its members, and what the others are told. */
class ClusterTokenIT {
    private static final String OTHER_TOKEN = "--initial-cluster-token=staging";
    private static final String SERVING = "serves clients at";

    @TempDir
    Path dir;

    @Test
    void aNodeWithAnotherTokenNeitherFoundsNorJoinsAndARemovedOneSaysWhyItStops() throws IOException {
        try (ServeCluster cluster = new ServeCluster(dir, Protocol.QUEPAXA, "--initial-cluster-token=production")) {
            cluster.launch("a");
            cluster.launch("b");
            assertKeptOut(cluster.launch("c", OTHER_TOKEN), "to have the same cluster token");
            cluster.kill(List.of("c"));

            cluster.start(List.of("c"));
            cluster.client("c").put("key", "value");

            cluster.stop("c");
            Path kept = Files.move(cluster.dataDir("c"), dir.resolve("kept"));
            assertKeptOut(cluster.launch("c", OTHER_TOKEN), "a cluster with its own token");
            cluster.kill(List.of("c"));
            Files.move(cluster.dataDir("c"), dir.resolve("stray"));
            Files.move(kept, cluster.dataDir("c"));

            cluster.start(List.of("c"));
            Jar.start(dir, "admin", "remove", "c", "--endpoints=" + cluster.adminAddress("a"))
                    .awaitSuccess();
            assertStopsAsRemoved(cluster.process("c"));
            assertStopsAsRemoved(cluster.launch("c"));
        }
    }

    private static void assertKeptOut(Program node, String reason) {
        await().atMost(ServeCluster.PATIENCE)
                .until(() -> node.errors().contains(reason) || node.errors().contains(SERVING));
        assertThat(node.errors()).contains(reason).doesNotContain(SERVING);
    }

    private static void assertStopsAsRemoved(Program member) {
        assertThat(member.awaitExit()).as("%s", member).isEqualTo(1);
        assertThat(member.errors().lines()).last().asString().contains("hedgerow serve", "removed from the cluster");
    }
}
