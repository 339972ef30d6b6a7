package io.hedgerow.lab.local;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/**
 * What all the machine's processors have done, as Linux counts it. Elsewhere only this process's own time is known.
 *
 * @param unidleMillis all but their idle time: the kernel's work, waiting for the disk and stolen time count too
 * @param stolenMillis what a hypervisor has given to others, or spent on this machine's devices
 */
public record MachineTime(long unidleMillis, long stolenMillis) {
    private static final Path KERNEL_COUNTERS = Path.of("/proc/stat");
    private static final int IDLE_COLUMN = 4;
    private static final int STEAL_COLUMN = 8;
    private static final int MILLIS_PER_TICK = 10;

    public static MachineTime sinceBoot() {
        if (!Files.isReadable(KERNEL_COUNTERS)) {
            return new MachineTime(
                    ProcessHandle.current()
                            .info()
                            .totalCpuDuration()
                            .orElseThrow()
                            .toMillis(),
                    0);
        }
        try {
            String[] ticks = Files.readAllLines(KERNEL_COUNTERS).get(0).split(" +", -1);
            long unidle = IntStream.rangeClosed(1, STEAL_COLUMN)
                    .filter(column -> column != IDLE_COLUMN)
                    .mapToLong(column -> Long.parseLong(ticks[column]))
                    .sum();
            return new MachineTime(unidle * MILLIS_PER_TICK, Long.parseLong(ticks[STEAL_COLUMN]) * MILLIS_PER_TICK);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
