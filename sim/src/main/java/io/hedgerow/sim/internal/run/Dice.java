package io.hedgerow.sim.internal.run;

import static java.time.Duration.ofNanos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A random stream, with the draws that runs need. */
final class Dice {
    private final SplittableRandom random;

    Dice(SplittableRandom random) {
        this.random = random;
    }

    boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    /** From {@code low} to {@code high}, both included. */
    int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    /** Spread evenly over the orders of magnitude, since races hide at every scale. */
    long scale(long low, long high) {
        return (long) (low * StrictMath.pow((double) high / low, random.nextDouble()));
    }

    Duration micros(long low, long high) {
        return ofNanos(scale(low * 1000, high * 1000));
    }

    Duration millis(long low, long high) {
        return micros(low * 1000, high * 1000);
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** At least one of the choices, and a few as often as many: what runs beside everything else is seldom pushed far. */
    <T> List<T> someFew(List<T> choices) {
        return some((int) scale(1, choices.size() + 1L), choices);
    }

    /** This many of the choices, in random order. */
    <T> List<T> some(int count, List<T> choices) {
        List<T> left = new ArrayList<>(choices);
        List<T> chosen = new ArrayList<>();
        while (chosen.size() < count) chosen.add(left.remove(random.nextInt(left.size())));
        return chosen;
    }
}
