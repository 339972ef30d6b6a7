package io.hedgerow.sim.scenario;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.internal.world.SimulatedDisk;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The file that a replica holds open while a member without one copies its state into a backup. */
class RelayedExportTest {
    /** What the backup's stream does before each write. */
    private interface BeforeWrite {
        void run() throws IOException;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itIsClosedOnceNobodyReadsIt(boolean onDisk) {
        PlacedScript placed = withThreePieces(onDisk);
        List<Long> open = new ArrayList<>();

        Throwable failure = catchThrowable(() -> backUp(placed, () -> {
            if (!open.isEmpty()) return;
            open.add(openSnapshots(placed));
            placed.script.runFor(ofSeconds(100));
            open.add(openSnapshots(placed));
        }));

        assertThat(open).containsExactly(1L, 0L);
        assertThat(failure).isInstanceOf(IOException.class).hasMessageContaining("nothing was read");
    }

    @Test
    void itStaysOpenForASlowReaderUntilTheEnd() throws IOException {
        PlacedScript placed = withThreePieces(false);

        assertThat(backUp(placed, () -> placed.script.runFor(ofSeconds(40)))).containsKey(Script.GROUP);

        assertThat(openSnapshots(placed)).isZero();
    }

    @Test
    void itIsClosedAtOnceIfTheBackupFails() {
        PlacedScript placed = withThreePieces(false);

        assertThatThrownBy(() -> backUp(placed, () -> {
                    assertThat(openSnapshots(placed)).isOne();
                    throw new IOException("no room");
                }))
                .hasMessage("no room");

        placed.script.runFor(ofSeconds(1));
        assertThat(openSnapshots(placed)).isZero();
    }

    private static PlacedScript withThreePieces(boolean onDisk) {
        return new PlacedScript(
                Script.ledger(Protocol.QUEPAXA),
                builder -> {},
                checked -> checked.snapshotBytes(5 << 19).ledgersOnDisk(member -> onDisk));
    }

    private static Map<String, Long> backUp(PlacedScript placed, BeforeWrite beforeWrite) throws IOException {
        OutputStream stream = new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                beforeWrite.run();
            }

            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                beforeWrite.run();
            }
        };
        return placed.script.member(placed.outsider).node().backup(stream, Consistency.LINEARIZABLE);
    }

    private static long openSnapshots(PlacedScript placed) {
        return placed.cluster.members().stream()
                .flatMap(member -> ((SimulatedDisk) member.disk()).openFiles().stream())
                .filter(name -> name.startsWith("snapshot"))
                .count();
    }
}
