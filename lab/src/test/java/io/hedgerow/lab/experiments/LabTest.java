package io.hedgerow.lab.experiments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.hedgerow.api.Protocol;
import io.hedgerow.planner.RoundTrips;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LabTest {
    private static final RoundTrips SITES =
            RoundTrips.of(List.of("<b>Oslo</b>", "Rome", "Riga"), (from, to) -> from == to ? 0 : 20);
    private static final int LOAD = 1_000;

    @TempDir
    Path out;

    @ParameterizedTest
    @EnumSource(names = {"THROUGHPUT", "ATTACK", "HEDGING"})
    @Tag("thorough")
    void anExperimentAcrossRegionsWritesItsDataAndAReport(Lab experiment) throws Exception {
        // A sweep of the load needs two points to have a curve.
        Integer[] loads = experiment == Lab.HEDGING ? new Integer[] {LOAD} : new Integer[] {LOAD, LOAD + 1};
        List<Path> files = run(experiment, Optional.of(SITES), Protocol.QUEPAXA, loads);
        assertThat(files).containsExactly(out.resolve(experiment + ".csv"), out.resolve(experiment + ".html"));
        assertThat(column(files.get(0), "offered_per_s"))
                .isNotEmpty()
                .allSatisfy(offered -> assertThat(offered).isBetween(0.7 * LOAD, 1.3 * LOAD));
        assertThat(column(files.get(0), "unanswered_percent")).containsOnly(0.0);
        assertThat(Files.readString(files.get(1)))
                .contains("<svg", "Simulated", "&lt;b&gt;Oslo")
                .doesNotContain("<b>Oslo", "NaN", "Infinity");
    }

    @Test
    void aSilentLeaderCostsRaftItsTimeout() throws Exception {
        run(Lab.RECOVERY, Optional.of(SITES), Protocol.RAFT, 100);
        assertThat(column(out.resolve("recovery-defaults.csv"), "pause_ms").get(0))
                .isBetween(900.0, 3_000.0);
    }

    @Test
    void aLineEndsInAMarkWhereItsGroupFellBehind() throws Exception {
        // Within half a second of a new attack, few commands are answered.
        List<Path> files = run(Lab.ATTACK, Optional.of(SITES), Protocol.RAFT, 100, 200);
        assertThat(column(files.get(0), "collapsed")).contains(1.0);
        assertThat(files.get(1)).content().contains("class=\"cross\"", "ms, collapsed</td>");
    }

    @Test
    void epaxosPaysASecondRoundOnlyForConflicts() throws Exception {
        List<Double> means = column(
                run(Lab.CONFLICTS, Optional.of(SITES), Protocol.EPAXOS, 400).get(0), "mean_ms");
        assertThat(means.get(0)).isBetween(20.0, 30.0);
        assertThat(means.get(3)).isGreaterThan(40);
    }

    @Test
    void overFiveRegionsAWriteAtHomeTakesUnderATenthOfTheTime() throws Exception {
        List<Double> means =
                column(run(Lab.LOCALITY, Optional.empty(), Protocol.RAFT, 100).get(0), "mean_ms");
        // Three shares of writes from elsewhere, in a spanning group, with a home, and with a commit quorum.
        assertThat(means.get(0)).as("Tokyo's majority is 130 ms away").isBetween(130.0, 150.0);
        assertThat(means.get(3)).isLessThan(means.get(0) / 10);
        assertThat(means.get(5))
                .as("one round trip to Tokyo, 165 ms on average")
                .isBetween(130.0, 220.0);
        assertThat(means.get(6)).as("Tokyo's nearest voter is 70 ms away").isBetween(70.0, 85.0);
    }

    @Test
    void aReportSaysWhichProtocolsRaiseTheTimeoutThatItSets() {
        Recovery recovery = new Recovery(options(Optional.of(SITES), Protocol.MULTI_PAXOS));
        assertThat(recovery.caveat(Protocol.MULTI_PAXOS).orElseThrow()).contains("as a minimum", "here 160\u00a0ms");
        assertThat(recovery.caveat(Protocol.RAFT)).isEmpty();
    }

    @Test
    void theSameSeedGivesTheSameData() throws Exception {
        Path data = run(Lab.ATTACK, Optional.of(SITES), Protocol.RAFT, 100).get(0);
        String first = Files.readString(data);
        run(Lab.ATTACK, Optional.of(SITES), Protocol.RAFT, 100);
        assertThat(data).hasContent(first);
    }

    @Test
    void aLeaderThatNeverMovesIsReportedAsNeverFindingTheFastest() throws Exception {
        run(Lab.TUNING, Optional.empty(), Protocol.RAFT, LOAD);
        assertThat(column(out.resolve("tuning.csv"), "leader_slowdown")).containsOnly(3.0);
        assertThat(out.resolve("tuning.html")).content().contains("Raft never and never");
        // At some points of the timeline a backlog shrinks, so that more is answered than is due.
        List<Double> offered = column(out.resolve("tuning.csv"), "offered_per_s");
        List<Double> completed = column(out.resolve("tuning.csv"), "completed_per_s");
        assertThat(column(out.resolve("tuning.csv"), "backlog_cleared_per_s")).anyMatch(cleared -> cleared > 0);
        assertThat(IntStream.range(0, offered.size())).allMatch(row -> completed.get(row) <= offered.get(row));
    }

    @Test
    void optionsThatDoNotSuitAnExperimentAreRefusedBeforeItRuns() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> run(Lab.SCALE, Optional.of(SITES), Protocol.RAFT, LOAD))
                .withMessageContaining("LAN");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> run(Lab.HEDGING, Optional.empty(), Protocol.RAFT, LOAD, 2 * LOAD))
                .withMessageContaining("one load");
        assertThat(out).isEmptyDirectory();
    }

    private List<Path> run(Lab experiment, Optional<RoundTrips> wan, Protocol protocol, Integer... loads)
            throws IOException, InterruptedException {
        return experiment.run(options(wan, protocol, loads), out, (done, total) -> {});
    }

    private LabOptions options(Optional<RoundTrips> wan, Protocol protocol, Integer... loads) {
        Optional<Duration> window = Optional.of(Duration.ofMillis(500));
        return new LabOptions(false, false, wan, List.of(protocol), List.of(loads), "", window, 17, 1, 1, out);
    }

    private static List<Double> column(Path file, String name) throws IOException {
        try (CSVParser rows = CSVParser.parse(
                file,
                StandardCharsets.UTF_8,
                CSVFormat.DEFAULT.builder().setHeader().get())) {
            return rows.stream()
                    .map((CSVRecord row) -> Double.valueOf(row.get(name)))
                    .toList();
        }
    }
}
