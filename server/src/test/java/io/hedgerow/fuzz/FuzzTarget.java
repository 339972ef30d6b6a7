package io.hedgerow.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.sun.management.ThreadMXBean;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A parser that must take any bytes: it may refuse them as documented, but not throw anything else, hang, or allocate
 * out of proportion to them. Every build gives it seeded mutations of valid inputs, and {@code .ci/fuzz} gives it to
 * Jazzer.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class FuzzTarget {
    private static final int MUTANTS = Integer.getInteger("mutants", 200);

    /** Room for a node to start and run, garbage included. */
    private static final long ALLOWED_BYTES = 16 << 20;

    private static final long ALLOWED_BYTES_PER_INPUT_BYTE = 1 << 10;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final ByteArrayOutputStream log = new ByteArrayOutputStream();
    private final PrintStream console = System.err;
    private List<byte[]> seeds;

    /** Valid inputs, from the real encoders. */
    abstract List<byte[]> makeSeeds() throws IOException;

    /** Returns whether the input was accepted, and throws if it was refused in any but the documented way. */
    abstract boolean feed(byte[] input) throws IOException;

    @BeforeAll
    void begin() throws IOException {
        System.setErr(new PrintStream(log));
        try {
            seeds = makeSeeds();
        } finally {
            System.setErr(console);
        }
    }

    @AfterAll
    void end() {
        System.setErr(console); // an input that hangs has not put it back
    }

    @Test
    void everySeedIsAccepted() {
        for (byte[] seed : seeds) {
            assertThat(check(seed))
                    .as("seed %d, which logged %s", seeds.indexOf(seed), log)
                    .isTrue();
        }
    }

    @Test
    void mutantsAreAcceptedOrRefusedAsDocumented() {
        Mutator mutator = new Mutator(new SplittableRandom(1));
        int accepted = 0;
        for (int count = 0; count < MUTANTS; count++) {
            if (check(mutator.mutate(seeds.get(count % seeds.size())))) accepted++;
        }
        // If checksums stopped them all, or nothing did, they would show little.
        assertThat(accepted).isBetween(MUTANTS / 20, MUTANTS - MUTANTS / 20);
    }

    @MethodSource("seeds")
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SAME_THREAD)
    @EnabledIfEnvironmentVariable(named = "JAZZER_FUZZ", matches = "1")
    @FuzzTest // Jazzer wants it last
    void explore(byte[] input) {
        check(input);
    }

    final List<byte[]> seeds() {
        return seeds;
    }

    /** What the last input had logged. */
    final String logged() {
        return log.toString();
    }

    /** Feeds an input, and fails on whatever no input may cause. */
    final boolean check(byte[] input) {
        System.setErr(new PrintStream(log));
        try {
            long allowed = ALLOWED_BYTES + ALLOWED_BYTES_PER_INPUT_BYTE * input.length;
            Run run = run(input);
            if (run.allocatedBytes > allowed) run = run(input); // the first may have loaded classes
            assertThat(run.allocatedBytes).as("bytes allocated").isLessThanOrEqualTo(allowed);
            return run.accepted;
        } catch (IOException | RuntimeException | Error failure) {
            throw new AssertionError(
                    failure + "\non the input " + HexFormat.of().formatHex(input), failure);
        } finally {
            System.setErr(console);
        }
    }

    private record Run(boolean accepted, long allocatedBytes) {}

    private Run run(byte[] input) throws IOException {
        log.reset();
        long before = THREADS.getCurrentThreadAllocatedBytes();
        boolean accepted = feed(input);
        long allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
        // A replica catches whatever is thrown in it, and halts.
        assertThat(logged()).doesNotContain("OutOfMemoryError", "StackOverflowError", "NegativeArraySizeException");
        return new Run(accepted, allocated);
    }
}
