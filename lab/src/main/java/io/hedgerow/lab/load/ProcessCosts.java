package io.hedgerow.lab.load;

import io.hedgerow.lab.local.MachineTime;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.stream.Stream;

/** The running totals that tell whether a measurement can be trusted. */
record ProcessCosts(long processorMillis, long collectorMillis, long compilerMillis, long stolenMillis) {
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
        return new ProcessCosts(
                processor, collector, compiler, MachineTime.sinceBoot().stolenMillis());
    }

    ProcessCosts minus(ProcessCosts earlier) {
        return new ProcessCosts(
                processorMillis - earlier.processorMillis,
                collectorMillis - earlier.collectorMillis,
                compilerMillis - earlier.compilerMillis,
                stolenMillis - earlier.stolenMillis);
    }
}
