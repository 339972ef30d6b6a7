package io.hedgerow.sim.internal.run.setup;

import static java.time.Duration.ofNanos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A random stream, with the draws that runs need. */
public final class Dice {
    private final SplittableRandom random;

    public Dice(SplittableRandom random) {
        this.random = random;
    }

    public boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    /** From {@code low} to {@code high}, both included. */
    public int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    /** Spread evenly over the orders of magnitude, since races hide at every scale. */
    public long scale(long low, long high) {
        return (long) (low * StrictMath.pow((double) high / low, random.nextDouble()));
    }

    public Duration micros(long low, long high) {
        return ofNanos(scale(low * 1000, high * 1000));
    }

    public Duration millis(long low, long high) {
        return micros(low * 1000, high * 1000);
    }

    public <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** At least one of the choices, and a few as often as many: what runs beside everything else is seldom pushed far. */
    public <T> List<T> someFew(List<T> choices) {
        return some((int) scale(1, choices.size() + 1L), choices);
    }

    /** This many of the choices, in random order. */
    public <T> List<T> some(int count, List<T> choices) {
        List<T> left = new ArrayList<>(choices);
        List<T> chosen = new ArrayList<>();
        while (chosen.size() < count) chosen.add(left.remove(random.nextInt(left.size())));
        return chosen;
    }
}
