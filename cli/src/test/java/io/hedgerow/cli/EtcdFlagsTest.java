package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.testing.Program;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.ParseResult;

/** {@code serve} knows each flag that etcd has had since 3.4, with one dash or two. Nothing is started. */
class EtcdFlagsTest {
    private static final String SINCE_3_5 = """
            backend-bbolt-freelist-type bootstrap-defrag-threshold-megabytes client-cert-file client-key-file
            compact-hash-check-time compaction-batch-limit compaction-sleep-interval corrupt-check-time
            disable-log-sampling discovery-cacert discovery-cert discovery-dial-timeout discovery-endpoints
            discovery-insecure-skip-tls-verify discovery-insecure-transport discovery-keepalive-time
            discovery-keepalive-timeout discovery-key discovery-password discovery-request-timeout discovery-token
            discovery-user distributed-tracing-address distributed-tracing-instance-id distributed-tracing-sampling-rate
            distributed-tracing-service-name downgrade-check-time enable-distributed-tracing enable-grpc-gateway
            enable-log-rotation feature-gates listen-client-http-urls log-format log-rotation-config-json max-learners
            memory-mlock peer-client-cert-file peer-client-key-file peer-skip-client-san-verification raft-read-timeout
            raft-write-timeout self-signed-cert-validity snapshot-catchup-entries socket-reuse-address socket-reuse-port
            tls-max-version tls-min-version unsafe-no-fsync v2-deprecation warning-apply-duration
            warning-unary-request-duration watch-progress-notify-interval
            """;
    private static final String ONCE_EXPERIMENTAL = """
            bootstrap-defrag-threshold-megabytes compact-hash-check-enabled compact-hash-check-time
            compaction-sleep-interval distributed-tracing-address distributed-tracing-instance-id
            distributed-tracing-sampling-rate distributed-tracing-service-name downgrade-check-time
            enable-distributed-tracing enable-lease-checkpoint-persist max-learners memory-mlock
            snapshot-catchup-entries stop-grpc-service-on-defrag txn-mode-write-with-shared-buffer
            warning-unary-request-duration
            """;

    private final CommandLine command = Main.commandLine("serve");

    @Test
    void thoseOfTheInstalledEtcd(@TempDir Path dir) {
        Program etcd = Program.start(dir, List.of(Program.find("etcd"), "--help"));
        etcd.awaitExit();

        List<String> flags = Pattern.compile("(?m)^  --([a-z0-9-]+)")
                .matcher(etcd.output() + etcd.errors())
                .results()
                .map(flag -> flag.group(1))
                .toList();
        assertThat(flags).hasSizeGreaterThan(70).allSatisfy(this::assertKnown);
    }

    @Test
    void thoseOfLaterReleases() {
        for (String flag : SINCE_3_5.split("\\s+", 0)) assertKnown(flag);
        for (String flag : ONCE_EXPERIMENTAL.split("\\s+", 0)) assertKnown("experimental-" + flag);
    }

    private void assertKnown(String flag) {
        for (String[] arguments :
                List.of(new String[] {"serve", "--" + flag + "=-1"}, new String[] {"serve", "-" + flag, "-1"})) {
            ParseResult parsed = command.parseArgs(arguments).subcommand();
            assertThat(parsed.matchedOptionValue("--" + flag, "")).as(flag).isEqualTo("-1");
        }
    }
}
