package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The token keeps real processes out of a cluster that is not theirs, though it lists their name. */
class ClusterTokenIT {
    private static final String OTHER_TOKEN = "--initial-cluster-token=staging";
    private static final String SERVING = "serves clients at";

    @TempDir
    Path dir;

    @Test
    void aNodeWithAnotherTokenNeitherFoundsNorJoins() throws IOException {
        try (ServeCluster cluster = new ServeCluster(dir, Protocol.QUEPAXA, "--initial-cluster-token=production")) {
            cluster.launch("a");
            cluster.launch("b");
            assertKeptOut(cluster.launch("c", OTHER_TOKEN), "to have the same cluster token");
            cluster.kill(List.of("c"));

            cluster.start(List.of("c"));
            cluster.client("c").put("key", "value");

            cluster.stop("c");
            Files.move(cluster.dataDir("c"), dir.resolve("kept"));
            assertKeptOut(cluster.launch("c", OTHER_TOKEN), "a cluster with its own token");
        }
    }

    private static void assertKeptOut(Program node, String reason) {
        await().atMost(ServeCluster.PATIENCE)
                .until(() -> node.errors().contains(reason) || node.errors().contains(SERVING));
        assertThat(node.errors()).contains(reason).doesNotContain(SERVING);
    }
}
