package io.hedgerow.cli;

import static io.hedgerow.cli.process.ServeCluster.MEMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.Client;
import io.hedgerow.cli.process.Recording;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.cli.process.Volume;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Puts real members through the fault of each alert rule, and has promtool judge the rules by what they exported. */
@Tag("thorough")
class AlertsIT {
    private static final Path RULES = Path.of("..", "monitoring", "alerts.yml");
    private static final Path DASHBOARD = RULES.resolveSibling("dashboard.json");
    private static final int QUOTA = 4_000_000;
    private static final String LARGE = "x".repeat(QUOTA * 22 / 100);

    /** The rules look back five minutes, so a fault that shows this often never seems to end. */
    private static final int MINUTES_BETWEEN_SLOW_WRITES = 4;

    private final Set<String> fired = new TreeSet<>();
    private ServeCluster cluster;
    private Client a;
    private Recording recording;

    @TempDir
    Path dir;

    private interface Minute {
        void pass(int minute) throws IOException;
    }

    @Test
    void eachRuleFiresInItsFaultAndNoneInHealth() throws IOException {
        try (Volume volume = new Volume(dir, "size=512m");
                ServeCluster started = new ServeCluster(dir, Protocol.QUEPAXA, "--quota-backend-bytes=" + QUOTA)) {
            cluster = started;
            for (String member : List.of("b", "c")) volume.hold(cluster.dataDir(member));
            cluster.start(MEMBERS);
            a = cluster.client("a");
            recording = new Recording(cluster, Files.readString(RULES) + Files.readString(DASHBOARD));

            health();
            unsteadyLeader();
            slowLinks();
            slowDisk();
            fewFiles();
            spentQuota();
            fullDisks(volume);
            deadMembers();
            copiedDirectory();
        }
        recording.check(RULES, dir);
        assertThat(Pattern.compile("alert: Hedgerow(\\w+)")
                        .matcher(Files.readString(RULES))
                        .results()
                        .map(rule -> rule.group(1)))
                .containsExactlyInAnyOrderElementsOf(fired);
    }

    private void health() throws IOException {
        record(20, minute -> {
            for (String member : MEMBERS) {
                cluster.client(member).put("key", "value");
                cluster.client(member).get("key");
            }
            // A client's own mistake is no fault of the server's.
            assertThatThrownBy(() -> a.put("", "")).hasMessageStartingWith("400");
        });
        recording.expect("count_over_time(ALERTS{alertstate=\"firing\"}[1h])", false);
        List<String> queries = new ObjectMapper().readTree(DASHBOARD.toFile()).findValuesAsText("expr");
        assertThat(queries).isNotEmpty();
        for (String query : queries)
            recording.expect(query.replace("$job", Recording.JOB).replace("$__rate_interval", "5m"), true);
    }

    private void unsteadyLeader() throws IOException {
        List<String> ids = a.call("/v3/cluster/member/list", Map.of()).findValuesAsText("ID");
        record(
                9,
                minute -> a.call(
                        "/v3/maintenance/transfer-leadership", Map.of("targetID", ids.get(minute % ids.size()))));
        record(5);
        expectFiring("LeaderUnsteady", "a");
        assertThat(cluster.process("a").errors()).containsPattern("has the leader 'b', in place of '[ac]'");
    }

    private void slowLinks() throws IOException {
        List.of("b", "c").forEach(other -> cluster.delay("a", other, Duration.ofMillis(300)));
        a.put("key", "late");
        recordSlowWrites();
        expectFiring("LinkSlow", "a");
        expectFiring("CallsSlow", "a");
        cluster.heal();
    }

    private void slowDisk() throws IOException {
        List<String> delaySyncs = List.of(
                Program.find("strace"),
                "-f",
                "-o",
                "/dev/null",
                "-e",
                "trace=fsync,fdatasync",
                "-e",
                "inject=fsync,fdatasync:delay_exit=300000",
                "-p",
                "" + cluster.process("a").pid());
        try (Program strace = Program.start(dir, delaySyncs).awaitText("attached")) {
            record(12, minute -> {
                if (minute % MINUTES_BETWEEN_SLOW_WRITES != 0) return;
                String syncs = "etcd_disk_wal_fsync_duration_seconds_sum";
                double before = value("a", syncs);
                a.put("key", "late");
                patiently().until(() -> value("a", syncs) >= before + 0.3);
            });
            strace.signal("TERM");
            strace.awaitExit();
        }
        expectFiring("DiskSlow", "a");
    }

    private void fewFiles() throws IOException {
        long limit = (long) value("a", "process_max_fds");
        limitFiles((long) value("a", "process_open_fds") * 5 / 4);
        record(6);
        expectFiring("FilesNearlySpent", "a");
        limitFiles(limit);
    }

    private void spentQuota() throws IOException {
        for (int index = 0; index < 4; index++) a.put("large" + index, LARGE);
        record(6);
        expectFiring("QuotaNearlySpent", "a");
        recording.expect(firing("QuotaAlarm", "a"), false);

        record(
                8,
                minute -> assertThatThrownBy(() -> a.put("more", minute == 0 ? LARGE : ""))
                        .hasMessageContaining("space exceeded"));
        expectFiring("QuotaAlarm", "a");
        expectFiring("CallsFailing", "a");
        String raisedBy = a.call("/v3/maintenance/alarm", Map.of())
                .findValuesAsText("memberID")
                .get(0);
        a.call("/v3/maintenance/alarm", Map.of("action", "DEACTIVATE", "alarm", "NOSPACE", "memberID", raisedBy));
    }

    /** Member a reaches both others, which can save nothing. */
    private void fullDisks(Volume volume) throws IOException {
        volume.fill();
        Client impatient = a.giveUpAfter(Duration.ofMillis(500));
        Map<String, Object> fillsOnlyTheLog = Map.of("request_delete_range", Map.of("key", new byte[1 << 20]));
        patiently().ignoreExceptionsInstanceOf(IOException.class).until(() -> {
            if (Stream.of("b", "c").allMatch(member -> isIn(member, "DISK_FULL"))) return true;
            impatient.call("/v3/kv/txn", Map.of("success", List.of(fillsOnlyTheLog)));
            return false;
        });
        assertThatThrownBy(() -> impatient.put("key", "stuck")).isInstanceOf(IOException.class);
        assertThat(value("a", "etcd_server_proposals_pending")).isPositive();
        assertThatThrownBy(() -> cluster.client("b").page("/health"))
                .hasMessageStartingWith("503")
                .hasMessageContaining("disk")
                .hasMessageNotContaining("majority");
        assertThatThrownBy(() -> cluster.client("b").page("/readyz/disk_space"))
                .hasMessageContaining("disk_space failed");
        cluster.client("b").page("/livez");

        patiently()
                .until(() -> value("a", "etcd_server_has_leader") == 0
                        && value("a", "etcd_server_proposals_failed_total") > 0);
        record(7);
        expectFiring("DiskFull", "b");
        expectFiring("NoLeader", "a");
        expectFiring("WritesTimingOut", "a");
        volume.free();
        patiently()
                .until(() -> MEMBERS.stream()
                        .allMatch(member -> isIn(member, "SERVING") && value(member, "etcd_server_has_leader") == 1));
    }

    private void deadMembers() throws IOException {
        cluster.kill(List.of("c"));
        patiently().until(() -> value("a", "hedgerow_peer_reachable{member=\"c\"}") == 0);
        record(4);
        expectFiring("MemberDown", "c");
        expectFiring("PeerUnreachable", "a");
        recording.expect(firing("NoLeader", "a"), false);

        cluster.kill(List.of("b"));
        patiently().until(() -> isIn("a", "NO_MAJORITY"));
        record(2);
        expectFiring("NoLeader", "a");
        cluster.process("a").awaitText("has lost its leader");
    }

    /** A member on a copy of its directory waits for the others to readmit it, and they are gone. */
    private void copiedDirectory() throws IOException {
        cluster.kill(List.of("a"));
        Files.move(cluster.dataDir("a"), dir.resolve("original"));
        Program.start(dir, List.of("cp", "-a", "original", "a")).awaitSuccess();
        cluster.launch("a");
        patiently().ignoreExceptions().until(() -> isIn("a", "REPAIRING"));
        record(11);
        expectFiring("MemberNotServing", "a");
    }

    private void recordSlowWrites() throws IOException {
        record(12, minute -> {
            if (minute % MINUTES_BETWEEN_SLOW_WRITES == 0) a.put("key", "late");
        });
    }

    private void record(int minutes) throws IOException {
        record(minutes, minute -> {});
    }

    private void record(int minutes, Minute each) throws IOException {
        for (int minute = 0; minute < minutes; minute++) {
            each.pass(minute);
            recording.scrape();
        }
    }

    private void expectFiring(String alert, String member) {
        recording.expect(firing(alert, member), true);
        fired.add(alert);
    }

    private static String firing(String alert, String member) {
        return "ALERTS{alertstate=\"firing\", alertname=\"Hedgerow%s\", instance=\"%s\"}".formatted(alert, member);
    }

    private void limitFiles(long most) {
        Program.start(
                        dir,
                        List.of(
                                Program.find("prlimit"),
                                "--pid=" + cluster.process("a").pid(),
                                "--nofile=" + most + ":"))
                .awaitSuccess();
    }

    private boolean isIn(String member, String state) {
        return value(member, "hedgerow_server_state{state=\"" + state + "\"}") == 1;
    }

    private double value(String member, String series) {
        try {
            return cluster.client(member)
                    .page("/metrics")
                    .lines()
                    .filter(line -> line.startsWith(series + " "))
                    .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                    .findFirst()
                    .orElseThrow();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static ConditionFactory patiently() {
        return await().atMost(ServeCluster.PATIENCE).pollInterval(Duration.ofMillis(50));
    }
}
