package io.hedgerow.lab.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Snapshot;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class KeyValueMachineTest {
    private final Workload workload = new Workload(Workload.DEFAULT_BYTES);

    @Test
    void theWorkloadVisitsEveryKeyAndFewerWhenValuesAreLarge() {
        assertThat(keys(workload, 70_000)).isEqualTo(65_536);
        assertThat(keys(new Workload(64 << 10), 2_000)).isEqualTo(1_024);
    }

    @Test
    void aSnapshotIsUntouchedByLaterCommandsAndRestoresTheSameState() throws IOException {
        KeyValueMachine machine = new KeyValueMachine();
        byte[] command = workload.command(1);
        machine.apply(ByteBuffer.wrap(command));
        byte[] before = bytesOf(machine.snapshot());

        Snapshot open = machine.snapshot();
        command[command.length - 1]++;
        machine.apply(ByteBuffer.wrap(command));
        assertThat(bytesOf(open)).isEqualTo(before);

        machine.restore(new ByteArrayInputStream(before));
        assertThat(machine.applied()).isEqualTo(1);
        assertThat(bytesOf(machine.snapshot())).isEqualTo(before);
    }

    @Test
    void aMalformedCommandIsAnsweredAndNotCounted() {
        KeyValueMachine machine = new KeyValueMachine();
        assertThat(machine.apply(ByteBuffer.allocate(3))).isNotEmpty();
        assertThat(machine.applied()).isZero();
    }

    private static long keys(Workload workload, int commands) {
        return LongStream.range(0, commands)
                .map(number -> Workload.keyOf(workload.command(number)))
                .distinct()
                .count();
    }

    private static byte[] bytesOf(Snapshot snapshot) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        snapshot.writeTo(out);
        snapshot.close();
        return out.toByteArray();
    }
}
