package io.hedgerow.sim.world;

import java.time.Duration;
import java.util.SplittableRandom;

/** The hardware under one member. It outlives the processes that run on it, and its settings may change at any time. */
public final class Computer {
    private static final double MAX_DRIFT = 0.01;

    final Timeline timeline;
    private final String name;
    private final SimulatedDisk disk;
    private final SplittableRandom schedulerRandom;
    boolean powered = true;

    private long wakeNanos = 20_000;
    private double stallChance;
    private long stallNanos;
    private long messageNanos;
    private double byteNanos;
    private double wireNanosPerByte;
    private long wireFreeAt;

    private double drift;
    private long driftSince;
    private long driftedBefore;

    private long bytesSent;
    private long bytesReceived;
    private long sends;

    public Computer(Timeline timeline, String name) {
        this.timeline = timeline;
        this.name = name;
        this.disk = new SimulatedDisk(timeline, name);
        this.schedulerRandom = timeline.random("scheduler " + name);
    }

    public String name() {
        return name;
    }

    public SimulatedDisk disk() {
        return disk;
    }

    /** Has a thread that is given work start within this time: 20 microseconds unless set. */
    public Computer threadDelay(Duration atMost) {
        wakeNanos = atMost.toNanos();
        return this;
    }

    /** Has a thread that is given work, with this chance, stall first for a random time. */
    public Computer stalls(double chance, Duration atMost) {
        stallChance = chance;
        stallNanos = atMost.toNanos();
        return this;
    }

    /** Charges the node's event loop for each send and each receipt, which may hold several messages. Free unless set. */
    public Computer processorCost(Duration perSend, double nanosPerByte) {
        messageNanos = perSend.toNanos();
        byteNanos = nanosPerByte;
        return this;
    }

    /** Limits what all connections together send; what they receive is not limited. Unlimited unless set. */
    public Computer bandwidth(long bytesPerSecond) {
        if (bytesPerSecond <= 0) throw new IllegalArgumentException("bandwidth must be positive: " + bytesPerSecond);
        wireNanosPerByte = 1e9 / bytesPerSecond;
        return this;
    }

    /** Makes the monotonic clock run fast or slow by this share, from -0.01 to 0.01: the range that leases allow. */
    public Computer clockDrift(double share) {
        if (!(Math.abs(share) <= MAX_DRIFT)) throw new IllegalArgumentException("drift must be within 1%: " + share);
        driftedBefore = clock() - timeline.now();
        driftSince = timeline.now();
        drift = share;
        return this;
    }

    public long bytesSent() {
        return bytesSent;
    }

    public long bytesReceived() {
        return bytesReceived;
    }

    /** How often a node here has written to a connection. */
    public long sends() {
        return sends;
    }

    long clock() {
        return timeline.now() + driftedBefore + (long) ((timeline.now() - driftSince) * drift);
    }

    /** How long, in true time, this clock takes to advance so far. */
    long trueNanos(long clockNanos) {
        return (long) Math.ceil(clockNanos / (1 + drift));
    }

    /** Never zero, so that a thread which keeps itself busy cannot stop time. */
    long nextWakeDelay() {
        boolean stall = stallChance > 0 && schedulerRandom.nextDouble() < stallChance;
        return 100 + schedulerRandom.nextLong(1 + (stall ? stallNanos : wakeNanos));
    }

    /** Pays for a send, and returns when its last byte has left. */
    long transmit(int bytes) {
        sends++;
        bytesSent += bytes;
        timeline.spend(messageNanos + (long) (bytes * byteNanos));
        wireFreeAt = Math.max(wireFreeAt, timeline.now() + timeline.spent()) + (long) (bytes * wireNanosPerByte);
        return wireFreeAt;
    }

    void receive(int bytes) {
        bytesReceived += bytes;
        timeline.spend(messageNanos + (long) (bytes * byteNanos));
    }
}
