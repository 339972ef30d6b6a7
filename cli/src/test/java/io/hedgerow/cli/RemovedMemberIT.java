package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.Jar;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RemovedMemberIT {
    @TempDir
    Path dir;

    @Test
    void itSaysWhyItStopsAndSaysSoAgainWhenItIsStarted() throws IOException {
        try (ServeCluster cluster = new ServeCluster(dir, Protocol.QUEPAXA)) {
            cluster.start(ServeCluster.MEMBERS);
            Jar.start(dir, "admin", "remove", "c", "--endpoints=" + cluster.adminAddress("a"))
                    .awaitSuccess();

            assertStopsAsRemoved(cluster.process("c"));
            assertStopsAsRemoved(cluster.launch("c"));
        }
    }

    private static void assertStopsAsRemoved(Program member) {
        assertThat(member.awaitExit()).as("%s", member).isEqualTo(1);
        assertThat(member.errors().lines().filter(line -> line.startsWith("hedgerow serve:")))
                .singleElement()
                .asString()
                .contains("removed from the cluster");
    }
}
