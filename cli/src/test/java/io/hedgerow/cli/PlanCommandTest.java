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
                        "epaxos (modelled only)",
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
        assertThat(option(plan, "epaxos").get("modelled_only").booleanValue()).isTrue();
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
