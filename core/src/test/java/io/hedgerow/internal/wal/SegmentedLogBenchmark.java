package io.hedgerow.internal.wal;

import io.hedgerow.internal.platform.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What one group commit costs on a real disk, in files that are trimmed and used again. */
@State(Scope.Thread)
public class SegmentedLogBenchmark {
    private static final int SEGMENT_BYTES = 16 << 20;

    @Param({"40", "10000", "500000"})
    public int bytes;

    private Path directory;
    private LocalDisk disk;
    private SegmentedLog log;
    private byte[] payload;

    @Setup
    public void open() throws IOException {
        directory = Files.createTempDirectory("hedgerow-jmh");
        disk = LocalDisk.open(directory);
        log = new SegmentedLog(disk, SEGMENT_BYTES, Runnable::run, 1);
        log.recover(new Findings());
        payload = new byte[bytes];
        new Random(1).nextBytes(payload);
    }

    @Benchmark
    public void commit() throws IOException {
        log.append(1, 1, payload);
        log.sync();
        if (log.nextDiscardPoint() > 0) log.discardBefore(log.nextDiscardPoint());
    }

    @TearDown
    public void remove() throws IOException {
        log.close();
        disk.close();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) Files.delete(file);
        }
        Files.delete(directory);
    }
}
