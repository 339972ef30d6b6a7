package io.hedgerow.sim.internal.world;

import io.hedgerow.sim.hardware.Computer;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Keeps the clock of a computer, and charges for what its threads and its network interface do. */
public final class SimulatedComputer implements Computer {
    private static final double MAX_DRIFT = 0.01;

    final Timeline timeline;
    private final String name;
    private final SimulatedDisk disk;
    private final SplittableRandom schedulerRandom;
    private Supplier<Tap> taps = () -> Tap.NONE;
    boolean powered = true;

    private long wakeNanos = 20_000;
    private double stallChance;
    private long stallNanos;
    private long messageNanos;
    private double byteNanos;
    private double wireNanosPerByte;
    private long wireFreeAt;

    private long timeOfDayErrorMicros;
    private double drift;
    private long driftSince;
    private long driftedBefore;

    private long bytesSent;
    private long bytesReceived;
    private long sends;

    public SimulatedComputer(Timeline timeline, String name) {
        this.timeline = timeline;
        this.name = name;
        this.disk = new SimulatedDisk(timeline, name);
        this.schedulerRandom = timeline.random("scheduler " + name);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public SimulatedDisk disk() {
        return disk;
    }

    @Override
    public SimulatedComputer threadDelay(Duration atMost) {
        wakeNanos = atMost.toNanos();
        return this;
    }

    @Override
    public SimulatedComputer stalls(double chance, Duration atMost) {
        stallChance = chance;
        stallNanos = atMost.toNanos();
        return this;
    }

    @Override
    public SimulatedComputer processorCost(Duration perSend, double nanosPerByte) {
        messageNanos = perSend.toNanos();
        byteNanos = nanosPerByte;
        return this;
    }

    @Override
    public SimulatedComputer bandwidth(long bytesPerSecond) {
        if (bytesPerSecond <= 0) throw new IllegalArgumentException("bandwidth must be positive: " + bytesPerSecond);
        wireNanosPerByte = 1e9 / bytesPerSecond;
        return this;
    }

    @Override
    public SimulatedComputer clockDrift(double share) {
        if (!(Math.abs(share) <= MAX_DRIFT)) throw new IllegalArgumentException("drift must be within 1%: " + share);
        driftedBefore = clock() - timeline.now();
        driftSince = timeline.now();
        drift = share;
        return this;
    }

    @Override
    public SimulatedComputer timeOfDayError(Duration error) {
        timeOfDayErrorMicros = TimeUnit.MICROSECONDS.convert(error);
        return this;
    }

    @Override
    public long bytesSent() {
        return bytesSent;
    }

    @Override
    public long bytesReceived() {
        return bytesReceived;
    }

    @Override
    public long sends() {
        return sends;
    }

    /** Has each later process run behind a tap from here. */
    public void tapWith(Supplier<Tap> source) {
        taps = source;
    }

    public Tap newTap() {
        return taps.get();
    }

    long timeOfDayMicros() {
        return timeline.timeOfDayMicros() + timeOfDayErrorMicros;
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
