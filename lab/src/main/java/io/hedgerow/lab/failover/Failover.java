package io.hedgerow.lab.failover;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/**
 * How two servers ride out the same faults, measured in turns.
 *
 * @param medians for each fault, the median over its runs of the figure that it is about
 */
public record Failover(List<Run> runs, List<Comparison> medians) {
    /**
     * One fault on one cluster.
     *
     * @param pauseMs the longest time without an acknowledged write, once the fault began
     * @param failedWrites those refused or not answered within ten seconds
     */
    public record Run(
            String fault, String server, double pauseMs, double calmMedianMs, double medianMs, long failedWrites) {}

    public record Comparison(String fault, String figure, double hedgerow, double rival, double ratio) {}

    /** What to measure, and how often. The warm-up is the time under load before each calm spell. */
    public record Plan(List<Fault> faults, int runs, Duration warmup, Path tempParent) {}

    public static Failover measure(Contender hedgerow, Contender rival, Plan plan, Consumer<String> progress)
            throws IOException, InterruptedException {
        List<Run> runs = new ArrayList<>();
        List<Comparison> medians = new ArrayList<>();
        for (Fault fault : plan.faults()) {
            List<Run> ours = new ArrayList<>();
            List<Run> theirs = new ArrayList<>();
            for (int run = 1; run <= plan.runs(); run++) {
                progress.accept(fault + ": run " + run + " of " + plan.runs());
                theirs.add(FaultTrial.play(fault, rival, plan.warmup(), plan.tempParent()));
                ours.add(FaultTrial.play(fault, hedgerow, plan.warmup(), plan.tempParent()));
            }
            runs.addAll(ours);
            runs.addAll(theirs);
            medians.add(compare(fault, ours, theirs));
        }
        return new Failover(runs, medians);
    }

    private static Comparison compare(Fault fault, List<Run> ours, List<Run> theirs) {
        boolean slows = fault == Fault.SLOW_DISK || fault == Fault.CHASE;
        ToDoubleFunction<Run> figure = slows ? Run::medianMs : Run::pauseMs;
        double hedgerow = median(ours, figure);
        double rival = median(theirs, figure);
        return new Comparison(
                fault.toString(),
                slows ? "median_ms" : "pause_ms",
                hedgerow,
                rival,
                Math.rint(1000 * hedgerow / rival) / 1000);
    }

    private static double median(List<Run> runs, ToDoubleFunction<Run> figure) {
        double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    static double toTenths(double value) {
        return Math.rint(value * 10) / 10;
    }
}
