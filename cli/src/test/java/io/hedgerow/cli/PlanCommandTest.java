package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanCommandTest {
    private static final String MATRIX = "--rtt ../examples/round-trips.csv";
    private static final String THREE_SITES = MATRIX + " --sites dublin,Virginia,oregon";

    private record Run(int status, String out, String err) {}

    private static Run plan(String flags, Object... more) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] args = Stream.concat(
                        Stream.of(("plan " + flags.replace("MATRIX", MATRIX)).split(" ")),
                        Stream.of(more).map(Object::toString))
                .toArray(String[]::new);
        int status = Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(args);
        return new Run(status, out.toString(), err.toString());
    }

    private static JsonNode json(String flags, Object... more) throws IOException {
        Run run = plan("--json " + flags, more);
        assertThat(run.status()).as(run.err()).isZero();
        return new ObjectMapper().readTree(run.out());
    }

    private static JsonNode option(JsonNode plan, String protocol) {
        return plan.get("options")
                .valueStream()
                .filter(option -> option.get("protocol").asText().equals(protocol))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void printsTheRankingAndTheCostOfEachLoss() {
        assertThat(plan(THREE_SITES).out())
                .contains(
                        "Best to run: quepaxa led from virginia",
                        "Rabia is not modelled",
                        "Losing a site",
                        "These are predictions")
                .containsPattern("raft +virginia +110.333 ");
    }

    @Test
    void printsJsonAndWritesAReport(@TempDir Path folder) throws IOException {
        JsonNode plan = json(THREE_SITES + " --out", folder);
        JsonNode best = option(plan, "quepaxa");
        assertThat(best.fieldNames()).toIterable().contains("latency_ms", "capacity_per_s", "bottleneck");
        assertThat(best.get("leader").asText()).isEqualTo("virginia");
        assertThat(best.get("network_ms").doubleValue()).isEqualTo(110.333);
        assertThat(best.get("recommended").booleanValue()).isTrue();
        assertThat(best.get("site_losses")).hasSize(3);
        assertThat(option(plan, "epaxos").get("modelled_only").booleanValue()).isFalse();
        assertThat(option(plan, "mencius").get("leader").isNull()).isTrue();
        assertThat(Path.of(plan.at("/files/0").asText())).content().contains("<svg");
    }

    @Test
    void aLoadPastCapacityIsNeverANumber() throws IOException {
        assertThat(json("--lan --replicas 5 --rate 1e9").findValuesAsText("latency_ms"))
                .containsOnly("saturated");
        assertThat(plan("--lan --rate 1e9").out())
                .contains("This load saturates")
                .containsPattern("raft +node-1 or any other .* saturated")
                .containsOnlyOnce("raft");
    }

    @Test
    void aSaturatedProtocolStillGetsItsBestLeader() throws IOException {
        JsonNode raft = option(json("MATRIX --sites dublin,virginia,oregon,tokyo,singapore --rate 400000"), "raft");
        assertThat(raft.get("latency_ms").asText()).isEqualTo("saturated");
        assertThat(raft.get("leader").asText()).isEqualTo("virginia");
    }

    @Test
    void plansFromAPartlyMeasuredTableAndSaysWhatItLeftOut(@TempDir Path folder) throws IOException {
        Path table =
                Files.writeString(folder.resolve("rtt.csv"), "S,A,B,C,D\nA,,10,20,0\nB,10,,30,0\nC,20,30,,0\nD,0,0,0,");
        for (String flags : List.of("--sites A,B,C", "--choose 3", "--rate 5", "--choose 3 --clients A")) {
            assertThat(json(flags + " --rtt", table).get("sites"))
                    .map(JsonNode::asText)
                    .containsExactly("A", "B", "C");
        }
        assertThat(plan("--choose 3 --rtt", table).out()).contains("D is left out: it has no measured round trip");
        assertThat(plan("--sites A,B,D --rtt", table).err()).contains("between 'A' and 'D' is missing");
    }

    @Test
    void aHomeIsSetBesideAPlainGroup() throws IOException {
        String flags = THREE_SITES + " --home OREGON";
        JsonNode plan = json(flags);
        assertThat(plan.at("/home/site").asText()).isEqualTo("oregon");
        JsonNode bySite = option(plan, "raft").get("latency_by_site_ms");
        assertThat(bySite.get("oregon").doubleValue()).isBetween(2.0, 8.0);
        assertThat(bySite.get("dublin").doubleValue()).isBetween(131.0, 150.0);
        assertThat(plan(flags).out().replace('\n', ' '))
                .contains("Losing the home stops the group", "In a plain group");
    }

    @Test
    void aCommitQuorumStatesItsPrice() throws IOException {
        String flags = "MATRIX --choose 5 --commit-quorum 2";
        JsonNode plan = json(flags);
        assertThat(Stream.of("voters", "commit_quorum", "recovery_quorum", "failures_survived"))
                .map(field -> plan.get(field).intValue())
                .containsExactly(5, 2, 4, 1);
        assertThat(plan.findValuesAsText("protocol")).containsOnly("quepaxa", "multi-paxos", "raft");
        assertThat(plan(flags).out().replace('\n', ' '))
                .contains("the failure of 1 of them, against 2 with majorities");
    }

    @Test
    void choosesSitesForTheClientsGiven() throws IOException {
        assertThat(json("MATRIX --choose 3 --clients sydney=60%,singapore=40%").get("sites"))
                .map(JsonNode::asText)
                .containsExactly("tokyo", "singapore", "sydney");
    }

    @Test
    void takesCostsFromAFileAndThenFromFlags(@TempDir Path folder) throws IOException {
        Path costs = Files.writeString(folder.resolve("costs.json"), "{\"command_us\": 50, \"sync_ms\": 9}");
        JsonNode plan = json("--lan --cost sync_ms=2 --costs", costs);
        assertThat(plan.at("/costs/sync_ms").doubleValue()).isEqualTo(2);
        assertThat(option(plan, "raft").get("capacity_per_s").doubleValue()).isEqualTo(20_000);
    }

    @Test
    void lessRegularQueuesWaitLonger() throws IOException {
        List<Double> latencies = new ArrayList<>();
        for (String queue : List.of("M/D/1", "mg1", "M/M/1", "G/G/1")) {
            latencies.add(option(json("--lan --cost command_us=800 --queue", queue), "raft")
                    .get("latency_ms")
                    .doubleValue());
        }
        assertThat(latencies).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void takesAJitterForEachPair(@TempDir Path folder) throws IOException {
        Path means = Files.writeString(folder.resolve("means.csv"), ",a,b,c\na,,50,50\nb,,,50\n");
        Path jitter = Files.writeString(folder.resolve("jitter.csv"), ",c,b,a\nc,,5,5\nb,,,0\n");
        JsonNode best = option(json("--rtt", means, "--jitter-matrix", jitter), "raft");
        assertThat(best.get("leader").asText()).isEqualTo("c");
        assertThat(best.get("network_ms").doubleValue()).isBetween(80.4, 80.6); // 100/3 + 50 - 5/sqrt(pi)
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "--rate 5 | 2 | give --rtt FILE",
                "MATRIX --lan | 2 | not both",
                "MATRIX --replicas 3 | 2 | use --sites or --choose",
                "MATRIX --sites dublin,tokio | 2 | unknown site 'tokio'; did you mean 'tokyo'?",
                "MATRIX --sites dublin,Dublin | 2 | site 'dublin' is repeated",
                "MATRIX --choose 8 | 2 | from 1 to 7, not 8",
                "MATRIX --clients dublin=many | 2 | --clients takes SITE=SHARE",
                "MATRIX --clients dublin=0 | 2 | above zero",
                "--lan --commit-quorum 1 | 2 | must be at least 2",
                "--lan --replicas 5 --commit-quorum 4 | 2 | at most a majority, which is 3 of 5",
                "MATRIX --home tokyo --commit-quorum 3 | 2 | at most a majority, which is 2 of 3",
                "MATRIX --home tokyo --home-voters 2 | 2 | at least 3 voters",
                "MATRIX --sites dublin,oregon --home tokyo | 2 | not among the sites",
                "MATRIX --home tokyo --choose 3 | 2 | nothing to --choose",
                "MATRIX --home-voters 5 | 2 | goes with --home",
                "--lan --home node-1 | 2 | go with --rtt",
                "--lan --rate -1 | 2 | the rate must be from 0",
                "--lan --conflict-rate 2 | 2 | from 0 to 1, not 2",
                "--lan --queue fifo | 2 | --queue takes",
                "--lan --service-cv2 1 | 2 | goes with --queue",
                "--rtt absent.csv | 1 | absent.csv: no such file",
                "--lan --out pom.xml | 1 | --out needs a folder"
            })
    void namesAMistake(String flags, int status, String cause) {
        Run run = plan(flags);
        assertThat(run.status()).isEqualTo(status);
        assertThat(run.err()).contains(cause);
        assertThat(run.out()).isEmpty();
    }
}
