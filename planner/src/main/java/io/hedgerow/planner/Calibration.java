package io.hedgerow.planner;

import io.hedgerow.planner.internal.model.MessageCosts;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * Measures a machine's costs: the disk directly, and the processor by three loads on one size of cluster, each of which
 * is dominated by one cost. One machine cannot tell the bandwidth between machines, so that stays as assumed.
 */
public final class Calibration {
    /** The size of the cluster that a {@link Benchmark} must load. */
    public static final int REPLICAS = 3;

    static final int SMALL_COMMAND = 17;
    static final int LARGE_COMMAND = 16 << 10;

    private static final int SMALL_WRITE = 4 << 10;
    private static final int LARGE_WRITE = 4 << 20;
    private static final int FILE_BYTES = 8 * LARGE_WRITE;

    /** Loads {@link #REPLICAS} replicas on this machine, and gives the processor time of all for the mean command. */
    public interface Benchmark {
        /** With as many commands as they can take, so that batches are large and messages cost next to nothing. */
        double microsWhenBusy(int commandBytes) throws IOException, InterruptedException;

        /** With one command at a time. */
        double microsSingly(int commandBytes) throws IOException, InterruptedException;
    }

    private Calibration() {}

    /**
     * Takes the measurements, and leaves no file behind.
     *
     * @param folder on the disk that will hold the log
     * @param probe how long to measure each of the disk's two costs
     * @param progress told of each step as it begins
     */
    public static MachineCosts measure(Path folder, Duration probe, Benchmark benchmark, Consumer<String> progress)
            throws IOException, InterruptedException {
        progress.accept("syncs and disk bandwidth");
        double syncMs;
        double largeWriteMs;
        Path file = Files.createTempFile(folder, "hedgerow-calibration", ".tmp");
        try (FileChannel disk = FileChannel.open(file, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            // As in the log, the space is written beforehand, so that a sync changes no metadata.
            write(disk, noise(FILE_BYTES), 0);
            syncMs = meanWriteMs(disk, SMALL_WRITE, probe);
            largeWriteMs = meanWriteMs(disk, LARGE_WRITE, probe);
        }

        progress.accept("the cost of a command");
        double commandUs = benchmark.microsWhenBusy(SMALL_COMMAND) / REPLICAS;
        progress.accept("the cost of a byte");
        double payloadUs = benchmark.microsWhenBusy(LARGE_COMMAND) - REPLICAS * commandUs;
        // Kept by all; sent to and received by each follower.
        double copies = MessageCosts.COPIES_TO_KEEP * REPLICAS + 2.0 * (REPLICAS - 1);
        progress.accept("the cost of a message");
        MessageCosts counting = new MessageCosts(1, 1, 0);
        double messages = counting.leading(REPLICAS, 1) + (REPLICAS - 1) * counting.following(1);
        double messageUs = (benchmark.microsSingly(SMALL_COMMAND) - REPLICAS * commandUs) / messages;

        return new MachineCosts(
                rounded(messageUs),
                rounded(messageUs),
                rounded(commandUs),
                rounded(1e3 * payloadUs / (copies * LARGE_COMMAND)),
                rounded(syncMs),
                rounded(LARGE_WRITE / (1e3 * largeWriteMs)),
                MachineCosts.ASSUMED.networkMbitPerS());
    }

    private static double meanWriteMs(FileChannel disk, int bytes, Duration probe) throws IOException {
        ByteBuffer data = noise(bytes);
        long start = System.nanoTime();
        long writes = 0;
        do {
            write(disk, data, writes++ * bytes % FILE_BYTES);
        } while (System.nanoTime() - start < probe.toNanos());
        return (System.nanoTime() - start) / 1e6 / writes;
    }

    private static void write(FileChannel disk, ByteBuffer data, long position) throws IOException {
        for (data.clear(); data.hasRemaining(); ) {
            disk.write(data, position + data.position());
        }
        disk.force(false);
    }

    /** Some file systems would compress zeros away. */
    private static ByteBuffer noise(int size) {
        byte[] bytes = new byte[size];
        new SplittableRandom(1).nextBytes(bytes);
        return ByteBuffer.wrap(bytes);
    }

    private static double rounded(double cost) {
        if (!(cost > 0 && Double.isFinite(cost))) {
            throw new IllegalStateException(
                    "the measurements contradict each other; measure for longer, on an idle machine");
        }
        return new BigDecimal(cost, new MathContext(3)).doubleValue();
    }
}
