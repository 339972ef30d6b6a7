package io.hedgerow.lab.experiments;

import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Systems in order of one figure, best first, to say who wins and by how much. */
final class Standings {
    /** Runs differ by more than this, so closer figures count as level. */
    private static final double LEVEL = 0.02;

    private record Entry(String system, double value) {}

    private final List<Entry> entries;
    private final Unit unit;

    private Standings(Results results, ToDoubleFunction<Results> figure, Unit unit, Comparator<Entry> order) {
        entries = results.systems().stream()
                .map(system -> new Entry(system, figure.applyAsDouble(results.of(system))))
                .filter(entry -> !Double.isNaN(entry.value()))
                .sorted(order)
                .toList();
        this.unit = unit;
    }

    static Standings lowest(Results results, ToDoubleFunction<Results> figure, Unit unit) {
        return new Standings(results, figure, unit, Comparator.comparingDouble(Entry::value));
    }

    static Standings lowest(Results results, Figure figure) {
        return lowest(results, system -> system.median(figure), figure.unit);
    }

    static Standings highest(Results results, ToDoubleFunction<Results> figure, Unit unit) {
        return new Standings(
                results, figure, unit, Comparator.comparingDouble(Entry::value).reversed());
    }

    /** A clause such as "QuePaxa wins with 148 ms, against 274 ms for Multi-Paxos and Raft". */
    String verdict() {
        if (entries.isEmpty() || Double.isInfinite(entries.get(0).value())) return "no protocol gets there";
        List<Entry> winners = levelWith(0);
        String best = unit.format(entries.get(0).value());
        if (entries.size() == 1) return names(winners) + ", the only one run, has " + best;
        if (winners.size() == entries.size()) return names(winners) + " are level at " + best;
        List<Entry> next = levelWith(winners.size());
        double second = next.get(0).value();
        return names(winners)
                + (winners.size() == 1 ? " wins with " : " win with ")
                + best
                + (Double.isInfinite(second)
                        ? ", while " + names(next) + (next.size() == 1 ? " never gets there" : " never get there")
                        : ", against " + unit.format(second) + " for " + names(next));
    }

    private List<Entry> levelWith(int place) {
        double value = entries.get(place).value();
        return entries.stream()
                .skip(place)
                .takeWhile(entry -> entry.value() == value || Math.abs(entry.value() - value) <= LEVEL * value)
                .toList();
    }

    private static String names(List<Entry> entries) {
        return listed(entries.stream().map(Entry::system).toList());
    }

    /** Such as "a, b and c". */
    static String listed(List<String> names) {
        int last = names.size() - 1;
        return last == 0 ? names.get(0) : String.join(", ", names.subList(0, last)) + " and " + names.get(last);
    }
}
