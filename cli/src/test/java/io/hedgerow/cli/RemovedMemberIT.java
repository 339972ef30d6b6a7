package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.Client;
import io.hedgerow.cli.process.Jar;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.cli.process.SizedMember;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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

            assertStopsAsRemoved(cluster.process("c"), 1);

            String code = unitSetting("Environment=ETCD_EXIT_CODE_WHEN_REMOVED=");
            assertStopsAsRemoved(cluster.launch("c", "--exit-code-when-removed=" + code), Integer.parseInt(code));
            assertThat(unitSetting("RestartPreventExitStatus=").split(" "))
                    .contains(code)
                    .doesNotContain("1");
        }
    }

    @Test
    void oneThatNeverStartedCanBeMovedAndRemoved() throws IOException {
        try (SizedMember founder = new SizedMember(dir, "a")) {
            Client client = founder.launch("-Xmx256m").awaitServing().client;
            String id = client.call("/v3/cluster/member/add", Map.of("peerURLs", List.of(freeUrl()), "isLearner", true))
                    .at("/member/ID")
                    .asText();

            String moved = freeUrl();
            assertThat(client.call("/v3/cluster/member/update", Map.of("ID", id, "peerURLs", List.of(moved)))
                            .toString())
                    .contains(moved);

            client.call("/v3/cluster/member/remove", Map.of("ID", id));
            assertThat(client.call("/v3/cluster/member/list", Map.of("linearizable", true))
                            .findValuesAsText("ID"))
                    .hasSize(1)
                    .doesNotContain(id);
        }
    }

    private static String freeUrl() {
        return "http://127.0.0.1:" + FreePorts.next();
    }

    private static String unitSetting(String start) throws IOException {
        return Files.readAllLines(Path.of("src/dist/hedgerow.service")).stream()
                .filter(line -> line.startsWith(start))
                .findFirst()
                .orElseThrow()
                .substring(start.length());
    }

    private static void assertStopsAsRemoved(Program member, int exitCode) {
        assertThat(member.awaitExit()).as("%s", member).isEqualTo(exitCode);
        assertThat(member.errors().lines().filter(line -> line.startsWith("hedgerow serve:")))
                .singleElement()
                .asString()
                .contains("removed from the cluster");
    }
}
