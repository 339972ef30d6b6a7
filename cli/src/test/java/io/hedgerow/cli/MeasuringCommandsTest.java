package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("thorough")
class MeasuringCommandsTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path temp;

    @Test
    void benchPrintsALineOfJsonForEachLevelAndLeavesNoData() throws IOException {
        assertThat(run(
                        "bench --json --batch 4 --groups 3 --outstanding 16,1 --warmup 0.3 --seconds 0.3",
                        "--temp-dir=" + temp))
                .isZero();
        List<JsonNode> levels = new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(out.toString())
                .readAll();
        assertThat(levels).extracting(level -> level.get("outstanding").asInt()).containsExactly(16, 1);
        assertThat(levels).allSatisfy(level -> {
            assertThat(level.fieldNames()).toIterable().contains("ops_per_s", "p50_ms", "p99_ms", "jit_ms");
            assertThat(level.get("errors").asLong()).isZero();
            assertThat(level.get("sent").asLong()).isPositive();
            assertThat(level.get("all_applied").asBoolean()).isTrue();
        });
        assertThat(temp).isEmptyDirectory();
    }

    @Test
    void labUsesTheChosenSitesOfAMatrixAndNamesItsFiles() throws IOException {
        Path matrix =
                Files.writeString(temp.resolve("rtt.csv"), ";A;B;C;D\nA;;10,5;20;30\nB;;;12;40\nC;;;;50\nD;;;;\n");
        String command = "lab attack --json --protocols raft --load 200 --seconds 1 --runs 1 --sites a,b,c";
        assertThat(run(command, "--rtt=" + matrix, "--out=" + temp.resolve("new")))
                .isZero();
        JsonNode files = new ObjectMapper().readTree(out.toString()).get("files");
        assertThat(files).hasSize(2);
        assertThat(Path.of(files.get(1).asText()))
                .content()
                .contains(">10.5\u00a0ms<")
                .doesNotContain(">D<");
        assertThat(err.toString()).contains("3 of 3 trials");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bench --replicas 0                  | 2 | --replicas must be from 1 to 13
            bench --size 8                      | 2 | --size must be from 9
            bench --outstanding 4,0             | 2 | --outstanding must be from 1
            bench --seconds NaN                 | 2 | --seconds must be from 0.1
            bench --temp-dir no/such/place      | 1 | not a writable directory
            lab                                 | 2 | subcommand
            lab atack                           | 2 | attack
            lab hedging --load 100,200          | 2 | one load
            lab attack --sites a,b,c            | 2 | --sites needs a matrix
            lab attack --rtt no-such-file.csv   | 1 | no-such-file.csv
            lab failover melt                   | 2 | slow-disk
            lab failover --etcd no-such-etcd    | 1 | no-such-etcd
            lab model --replicas 3,7            | 2 | --replicas must be from 3 to 5
            lab model --protocols rabia         | 2 | does not model Rabia
            lab model --costs no-such.json      | 1 | no-such.json
            bench --batch 0                     | 2 | --batch must be from 1
            bench --tls no-such.crt no-such.key | 1 | no-such.crt
            lab limits soak --heap 1            | 2 | --heap must be from 32
            """)
    void aMistakeIsNamed(String command, int status, String cause) {
        assertThat(run(command)).isEqualTo(status);
        assertThat(err.toString()).contains(cause);
        assertThat(out.toString()).isEmpty();
    }

    private int run(String command, String... more) {
        String[] arguments =
                Stream.concat(Stream.of(command.split(" ")), Stream.of(more)).toArray(String[]::new);
        return Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments);
    }
}
