package io.hedgerow.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MachineCostsTest {
    @TempDir
    Path folder;

    private MachineCosts read(String json) throws IOException {
        return MachineCosts.read(Files.writeString(folder.resolve("costs.json"), json));
    }

    @Test
    void readsWhatItWrote() throws IOException {
        MachineCosts costs = new MachineCosts(1, 2, 3, 4, 5, 6, 7);
        costs.write(folder.resolve("saved.json"));
        assertThat(MachineCosts.read(folder.resolve("saved.json"))).isEqualTo(costs);
    }

    @Test
    void assumesWhatAFileLeavesOut() throws IOException {
        assertThat(read("\uFEFF{\r\n\"sync_ms\": 0.25, // NVMe\r\n}"))
                .isEqualTo(new MachineCosts(20, 20, 1, 1, 0.25, 200, 1000));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{\"sync\": 1} | unknown cost 'sync'; the costs are message_in_us",
                "{\"sync_ms\": -1} | sync_ms must be from 0 to 10000, not -1",
                "{\"sync_ms\": \"fast\"} | 'sync_ms' must be a number",
                "{\"sync_ms\": 1, \"sync_ms\": 2} | Duplicate field 'sync_ms'",
                "{\"sync_ms\": 1,5} | line 1: not valid JSON",
                "[] | expected a JSON object"
            })
    void namesAMistake(String json, String message) {
        assertThatThrownBy(() -> read(json))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("costs.json: ", message);
    }

    /** Three replicas keep a payload, at four copies each, and make four more to send it. They handle nine messages for a decision. */
    private record Machine(double commandUs, double byteNs, double messageUs) implements Calibration.Benchmark {
        @Override
        public double microsWhenBusy(int bytes) {
            return 3 * commandUs + (bytes > 1000 ? 16 * bytes * byteNs / 1e3 : 0);
        }

        @Override
        public double microsSingly(int bytes) {
            return microsWhenBusy(bytes) + 9 * messageUs;
        }
    }

    @Test
    void calibrationSeparatesTheCostsAndLeavesNoFile() throws Exception {
        Calibration.Benchmark machine = new Machine(2, 0.5, 30);
        MachineCosts costs = Calibration.measure(folder, Duration.ZERO, machine, step -> {});
        assertThat(List.of(costs.commandUs(), costs.messageInUs(), costs.messageOutUs(), costs.byteNs()))
                .containsExactly(2.0, 30.0, 30.0, 0.5);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void calibrationRefusesFiguresThatCannotBothBeRight() {
        assertThatThrownBy(() -> Calibration.measure(folder, Duration.ZERO, new Machine(2, -0.5, 30), step -> {}))
                .hasMessageContaining("contradict each other");
    }
}
