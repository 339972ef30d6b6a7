package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.cli.process.Jar;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("thorough")
class FailoverIT {
    @Test
    void aStarPartitionFailsNoWrite(@TempDir Path dir) throws IOException {
        String etcd = Program.find("etcd");
        Path data = Files.createDirectory(dir.resolve("data"));
        try (Program lab = Jar.start(
                dir,
                "lab",
                "failover",
                "star",
                "--runs=1",
                "--warmup=1",
                "--json",
                "--etcd=" + etcd,
                "--temp-dir=" + data)) {
            JsonNode runs = new ObjectMapper().readTree(lab.awaitSuccess()).get("runs");

            assertThat(runs).extracting(run -> run.get("server").asText()).containsExactly("hedgerow", "etcd");
            assertThat(runs.get(0).get("failed_writes").asLong()).isZero();
            assertThat(runs.get(1).get("pause_ms").asDouble())
                    .as("cut links cost etcd its timeout")
                    .isGreaterThan(900);
        }
        assertThat(data).isEmptyDirectory();
    }
}
