package io.hedgerow.lab.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.hedgerow.api.Protocol;
import io.hedgerow.planner.MachineCosts;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("thorough")
class ModelCheckTest {
    @TempDir
    Path data;

    @TempDir
    Path out;

    @Test
    void setsAPredictionBesideEachMeasurementAndLeavesNoData() throws Exception {
        ModelCheck check = new ModelCheck(
                Optional.of(MachineCosts.ASSUMED),
                List.of(Protocol.RAFT),
                List.of(3),
                List.of(200),
                EnumSet.allOf(ModelCheck.Part.class),
                Duration.ofMillis(400),
                data);

        List<Path> files = check.run(out, step -> {});

        List<CSVRecord> rows = read(files.get(0));
        assertThat(rows)
                .extracting(row -> row.get("figure"))
                .containsExactly("capacity_per_s", "mean_ms", "mean_ms", "mean_ms");
        // No two of the regions are nearer than 60 ms.
        assertThat(Double.parseDouble(rows.get(1).get("measured"))).isGreaterThan(60);
        assertThat(Double.parseDouble(rows.get(1).get("predicted"))).isGreaterThan(60);
        assertThat(read(files.get(2)).stream()
                        .mapToDouble(row -> Double.parseDouble(row.get("measured_percent")))
                        .sum())
                .isCloseTo(100, within(0.01));
        assertThat(files.get(3)).content().contains("Raft", "M/M/1", "M/D/1", "M/G/1", "G/G/1", "normal fit");
        assertThat(data).isEmptyDirectory();
    }

    private static List<CSVRecord> read(Path file) throws IOException {
        return CSVFormat.DEFAULT
                .builder()
                .setHeader()
                .get()
                .parse(new StringReader(Files.readString(file)))
                .getRecords();
    }
}
