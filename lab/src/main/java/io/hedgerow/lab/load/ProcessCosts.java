package io.hedgerow.lab.load;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** The running totals that tell whether a measurement can be trusted. */
record ProcessCosts(long processorMillis, long collectorMillis, long compilerMillis, long stolenMillis) {
    private static final Path KERNEL_COUNTERS = Path.of("/proc/stat");
    private static final int STEAL_COLUMN = 8;
    private static final int MILLIS_PER_TICK = 10;

    static ProcessCosts sinceStart() {
        ProcessHandle self = ProcessHandle.current();
        long processor = Stream.concat(Stream.of(self), self.children())
                .flatMap(process -> process.info().totalCpuDuration().stream())
                .mapToLong(Duration::toMillis)
                .sum();
        long collector = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionTime)
                .sum();
        long compiler = ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
        return new ProcessCosts(processor, collector, compiler, stolenSinceBoot());
    }

    ProcessCosts minus(ProcessCosts earlier) {
        return new ProcessCosts(
                processorMillis - earlier.processorMillis,
                collectorMillis - earlier.collectorMillis,
                compilerMillis - earlier.compilerMillis,
                stolenMillis - earlier.stolenMillis);
    }

    private static long stolenSinceBoot() {
        if (!Files.isReadable(KERNEL_COUNTERS)) return 0;
        try {
            String[] allProcessors = Files.readAllLines(KERNEL_COUNTERS).get(0).split(" +", -1);
            return Long.parseLong(allProcessors[STEAL_COLUMN]) * MILLIS_PER_TICK;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
