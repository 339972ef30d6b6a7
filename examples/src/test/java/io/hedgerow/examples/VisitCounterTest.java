package io.hedgerow.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VisitCounterTest {
    @Test
    void countsThroughTheLossOfTheLeaderAndAcrossRuns(@TempDir Path data) throws IOException {
        assertThat(run(data))
                .containsExactly("Counted visit 1", "Stopped the leader", "Counted visit 2", "Another member sees 2");
        assertThat(run(data))
                .containsExactly("Counted visit 3", "Stopped the leader", "Counted visit 4", "Another member sees 4");
    }

    private static List<String> run(Path data) throws IOException {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        VisitCounter.run(data, ThreeMembers.freeAddresses(), new PrintStream(printed, true, StandardCharsets.UTF_8));
        return printed.toString(StandardCharsets.UTF_8).lines().toList();
    }
}
