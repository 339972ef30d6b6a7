package io.hedgerow.internal.settings;

import static io.hedgerow.internal.settings.Bounds.within;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.internal.consensus.Tuning;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * The limits, timings and groups that a node can be given, each with its default and its valid range. The real builder and the
 * simulator's both keep their settings here, so the simulator refuses what a real node would. Each setter is documented
 * on {@code NodeBuilder}. It belongs to the thread that uses the builder.
 */
public final class NodeOptions {
    public static final Duration DEFAULT_REPAIR_AFTER = Duration.ofMinutes(5);

    private static final int MAX_COMMAND_BYTES = 16 << 20;
    private static final int MAX_BATCH_BYTES = 8 << 20;
    private static final int MAX_BATCH_COMMANDS = 1 << 20;
    private static final Duration LONGEST = Duration.ofDays(3650);

    private int maxCommandBytes = Limits.DEFAULT.maxCommandBytes();
    private int maxBatchCommands = Limits.DEFAULT.maxBatchCommands();
    private int maxBatchBytes = Limits.DEFAULT.maxBatchBytes();
    private long memoryBytes = Limits.DEFAULT.memoryBytes();
    private long callTimeoutNanos = Limits.DEFAULT.callTimeoutNanos();
    private long snapshotAfterBytes = Limits.DEFAULT.snapshotAfterBytes();
    private long keepCommands = Limits.DEFAULT.keepCommands();
    private long keepNanos = Limits.DEFAULT.keepNanos();
    private long keepBytes = Limits.DEFAULT.keepBytes();
    private long catchUpBytesPerSecond = Limits.DEFAULT.catchUpBytesPerSecond();
    private int chunkBytes = Limits.DEFAULT.chunkBytes();
    private long eventBytes = Limits.DEFAULT.eventBytes();
    private int loopBatches = Limits.DEFAULT.loopBatches();
    private long hedgingDelayNanos = Tuning.DEFAULT.hedgingDelayNanos();
    private long electionTimeoutNanos = Tuning.DEFAULT.electionTimeoutNanos();
    private boolean agreeOnIds = Tuning.DEFAULT.agreeOnIds();
    private long replaceAfterNanos = TimeUnit.SECONDS.toNanos(3);
    private long repairAfterNanos = DEFAULT_REPAIR_AFTER.toNanos();
    private String zone = "";
    private boolean witness;
    private boolean tinyAllowed;
    private final Map<String, GroupOptions> groups = new LinkedHashMap<>();
    private final Map<String, String> protectedGroups = new LinkedHashMap<>();

    /** Lifts the minimums that keep a real node usable, for simulations that want rare paths to be common. */
    public void allowTinyLimits() {
        tinyAllowed = true;
    }

    public void callTimeout(Duration timeout) {
        callTimeoutNanos = nanos("callTimeout", timeout, Duration.ofMillis(1));
    }

    public void memoryBudget(long bytes) {
        memoryBytes = within("memoryBudget", bytes, tinyAllowed ? 1 : 1 << 16, Long.MAX_VALUE / 2);
    }

    public void maxCommandBytes(int bytes) {
        maxCommandBytes = (int) within("maxCommandBytes", bytes, 1, MAX_COMMAND_BYTES);
    }

    public void batchLimits(int commands, int bytes) {
        maxBatchCommands = (int) within("a batch's commands", commands, 1, MAX_BATCH_COMMANDS);
        maxBatchBytes = (int) within("a batch's bytes", bytes, 1, MAX_BATCH_BYTES);
    }

    public void snapshotAfterBytes(long bytes) {
        snapshotAfterBytes = within("snapshotAfterBytes", bytes, 1, Long.MAX_VALUE);
    }

    public void retention(long commands, Duration age, long bytes) {
        keepCommands = within("the commands to keep", commands, 0, Long.MAX_VALUE);
        keepNanos = nanos("the age to keep", age, Duration.ZERO);
        keepBytes = within("the bytes to keep", bytes, 0, Long.MAX_VALUE);
    }

    public void catchUpBytesPerSecond(long bytes) {
        catchUpBytesPerSecond = within("catchUpBytesPerSecond", bytes, tinyAllowed ? 1 : 1 << 20, Long.MAX_VALUE);
    }

    public void eventRetention(long bytes) {
        eventBytes = within("eventRetention", bytes, tinyAllowed ? 1 : 1 << 16, 1 << 30);
    }

    /** What one catch-up message carries. Only the simulator changes it. */
    public void chunkBytes(int bytes) {
        chunkBytes = (int) within("a catch-up message's bytes", bytes, 1, MAX_BATCH_BYTES);
    }

    /** Only the simulator changes it. */
    public void loopBatches(int batches) {
        loopBatches = (int) within("a loop's batches", batches, 1, MAX_BATCH_COMMANDS);
    }

    public void replaceAfter(Duration silence) {
        replaceAfterNanos = nanos("replaceAfter", silence, tinyAllowed ? Duration.ZERO : Duration.ofSeconds(2));
    }

    public void repairAfter(Duration silence) {
        repairAfterNanos = nanos("repairAfter", silence, tinyAllowed ? Duration.ZERO : Duration.ofSeconds(2));
    }

    public void zone(String name) {
        zone = Names.checkZone(name);
    }

    public void witness() {
        witness = true;
    }

    public void hedgingDelay(Duration delay) {
        hedgingDelayNanos = nanos("hedgingDelay", delay, Duration.ZERO);
    }

    public void electionTimeout(Duration timeout) {
        electionTimeoutNanos = nanos("electionTimeout", timeout, Duration.ofMillis(1));
    }

    public void agreeOnIds(boolean enabled) {
        agreeOnIds = enabled;
    }

    public void group(String name, GroupOptions options) {
        if (groups.putIfAbsent(Names.checkGroup(name), options) != null) {
            throw new IllegalArgumentException("group '" + name + "' is declared already");
        }
    }

    public void protectGroup(String name, String contents) {
        protectedGroups.put(Names.checkGroup(name), contents);
    }

    /** Refuses settings that are each valid but do not fit together, or with the registered state machines. */
    public void check(Set<String> machines) {
        groups.forEach((name, options) -> {
            if (machines.containsAll(options.machines())) return;
            throw new IllegalStateException("group '" + name + "' needs the state machines " + options.machines()
                    + ", but those registered are " + machines);
        });
        if (!tinyAllowed && 2L * maxCommandBytes > memoryBytes) {
            throw new IllegalStateException("the memoryBudget of " + memoryBytes
                    + " bytes must hold two commands of maxCommandBytes, " + maxCommandBytes);
        }
    }

    public Limits limits() {
        return new Limits(
                maxCommandBytes,
                maxBatchCommands,
                maxBatchBytes,
                memoryBytes,
                callTimeoutNanos,
                snapshotAfterBytes,
                keepCommands,
                keepNanos,
                keepBytes,
                catchUpBytesPerSecond,
                chunkBytes,
                eventBytes,
                loopBatches);
    }

    /** The declared groups, in the order of their declaration. */
    public Map<String, GroupOptions> groups() {
        return new LinkedHashMap<>(groups);
    }

    public Map<String, String> protectedGroups() {
        return new LinkedHashMap<>(protectedGroups);
    }

    public Tuning tuning() {
        return new Tuning(hedgingDelayNanos, electionTimeoutNanos, agreeOnIds);
    }

    public long replaceAfterNanos() {
        return replaceAfterNanos;
    }

    public long repairAfterNanos() {
        return repairAfterNanos;
    }

    public String zone() {
        return zone;
    }

    public boolean isWitness() {
        return witness;
    }

    /** A duration in nanoseconds, or a refusal that names the setting and its range. */
    public static long nanos(String what, Duration value, Duration least) {
        if (value.compareTo(least) < 0 || value.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(
                    what + " must be from " + least.toMillis() + " ms to ten years, not " + value);
        }
        return value.toNanos();
    }
}
