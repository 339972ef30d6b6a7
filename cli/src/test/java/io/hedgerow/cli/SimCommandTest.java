package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimCommandTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int run(String line) {
        return Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(line.split(" "));
    }

    @Test
    void jsonIsAloneOnStandardOutputAndTheTraceOnStandardError() throws IOException {
        assertThat(run("sim --protocol mixed --seed 3 --trace --json")).isZero();
        JsonNode summary = new ObjectMapper().readTree(out.toString());
        assertThat(List.of("seeds", "violations", "stalls"))
                .extracting(key -> summary.get(key).asInt())
                .containsExactly(1, 0, 0);
        assertThat(summary.get("paths").get("command.acknowledged").asLong()).isPositive();
        assertThat(err.toString()).contains("seed 3", "submit #1");
    }

    @Test
    void aRangeEndsWithItsVerdict() {
        assertThat(run("sim --protocol Raft --first-seed 5 --seeds 2")).isZero();
        assertThat(out.toString()).contains("raft.elected", "seeds 5 to 6: 0 violations, 0 stalls");
    }

    @ParameterizedTest
    @CsvSource({
        "--protocol zab, or mixed",
        "--seeds 0, at least 1",
        "--seed 1 --seeds 2, cannot go with --seeds",
        "--trace, needs --seed",
        "--threads 0, from 1 to",
        "--first-seed 9223372036854775807 --seeds 2, last seed"
    })
    void wrongUsageNamesItsCause(String flags, String cause) {
        assertThat(run("sim " + flags)).isEqualTo(2);
        assertThat(err.toString()).contains(cause);
    }
}
