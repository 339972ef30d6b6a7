package io.hedgerow.lab.bench;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.load.Measurement;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BenchTest {
    @Test
    void placedGroupsRunOnRealSocketsAndEveryReplicaAppliesEverything(@TempDir Path directory) throws Exception {
        Bench bench = new Bench(
                Protocol.QUEPAXA, OptionalInt.of(6), 3, 12, List.of(64), 17, Duration.ZERO, ofMillis(300), node -> {});
        List<Measurement> levels = new ArrayList<>();

        bench.run(directory, (level, work) -> levels.add(level));

        assertThat(levels).hasSize(1);
        assertThat(levels.get(0).opsPerS()).isPositive();
        assertThat(levels.get(0).errors()).isZero();
        assertThat(levels.get(0).allApplied()).isTrue();
    }
}
