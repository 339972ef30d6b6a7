package io.hedgerow.lab.testbed;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;

/**
 * What became of an open loop's commands, in ticks of 100 ms from its start. A command's latency belongs to the tick in
 * which it was due, and its acknowledgement to the tick in which that came. Ranges of ticks include their start and not
 * their end. Thread-safe.
 */
public final class LoadHistory {
    public static final Duration TICK = Duration.ofMillis(100);

    static final long TICK_NANOS = TICK.toNanos();

    private static final int DIGITS = 2;

    private static final class Tick {
        final Histogram latencyMicros = new Histogram(DIGITS);
        long due;
        long acknowledged;
        long firstAcknowledgement;
        long lastAcknowledgement;
        long longestInnerGap;
    }

    private final List<Tick> ticks = new ArrayList<>();

    public static double seconds(int ticks) {
        return ticks * TICK_NANOS / 1e9;
    }

    public static int ticksIn(Duration time) {
        return Math.toIntExact((time.toNanos() + TICK_NANOS - 1) / TICK_NANOS);
    }

    public synchronized void offered(int tick, long commands) {
        tick(tick).due += commands;
    }

    public synchronized void acknowledged(int commands, long dueNanos, long nowNanos) {
        tick((int) (dueNanos / TICK_NANOS)).latencyMicros.recordValueWithCount((nowNanos - dueNanos) / 1000, commands);
        Tick tick = tick((int) (nowNanos / TICK_NANOS));
        if (tick.acknowledged == 0) tick.firstAcknowledgement = nowNanos;
        else tick.longestInnerGap = Math.max(tick.longestInnerGap, nowNanos - tick.lastAcknowledgement);
        tick.acknowledged += commands;
        tick.lastAcknowledgement = Math.max(tick.lastAcknowledgement, nowNanos);
    }

    public synchronized long due(int from, int to) {
        return range(from, to).stream().mapToLong(tick -> tick.due).sum();
    }

    public synchronized long acknowledgements(int from, int to) {
        return range(from, to).stream().mapToLong(tick -> tick.acknowledged).sum();
    }

    public double completedPerSecond(int from, int to) {
        return acknowledgements(from, to) / seconds(to - from);
    }

    /** How many of the commands due failed or are still open. */
    public synchronized long unanswered(int from, int to) {
        return due(from, to) - latencies(from, to).getTotalCount();
    }

    /**
     * A percentile of the latency of all commands due. An unanswered one counts as infinitely slow, so a system cannot
     * look quicker by dropping commands. It is not a number if none was due.
     */
    public synchronized double latencyMillis(int from, int to, double percentile) {
        long due = due(from, to);
        if (due == 0) return Double.NaN;
        Histogram answered = latencies(from, to);
        double amongAnswered = percentile * due / answered.getTotalCount();
        return amongAnswered > 100 ? Double.POSITIVE_INFINITY : answered.getValueAtPercentile(amongAnswered) / 1e3;
    }

    public synchronized double meanMillis(int from, int to) {
        return unanswered(from, to) > 0
                ? Double.POSITIVE_INFINITY
                : latencies(from, to).getMean() / 1e3;
    }

    /** The longest time without an acknowledgement. It is infinite if that time had not ended when the range did. */
    public synchronized double longestPauseMillis(int from, int to) {
        long last = from * TICK_NANOS;
        long longest = 0;
        for (Tick tick : range(from, to)) {
            if (tick.acknowledged == 0) continue;
            longest = Math.max(longest, Math.max(tick.firstAcknowledgement - last, tick.longestInnerGap));
            last = tick.lastAcknowledgement;
        }
        return to * TICK_NANOS - last > longest ? Double.POSITIVE_INFINITY : longest / 1e6;
    }

    private Histogram latencies(int from, int to) {
        Histogram sum = new Histogram(DIGITS);
        range(from, to).forEach(tick -> sum.add(tick.latencyMicros));
        return sum;
    }

    private List<Tick> range(int from, int to) {
        tick(to);
        return ticks.subList(from, to);
    }

    private Tick tick(int index) {
        while (ticks.size() <= index) ticks.add(new Tick());
        return ticks.get(index);
    }
}
