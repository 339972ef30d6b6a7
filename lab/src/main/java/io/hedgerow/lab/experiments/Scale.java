package io.hedgerow.lab.experiments;

import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Capacity against the number of replicas. */
final class Scale implements Experiment {
    private static final String PEAK = "peak";
    private static final Sweep PEAKS = new Sweep("scale.csv", "replicas");
    private static final Sweep LIGHT = new Sweep("scale-light-load.csv", "replicas");
    private static final List<Integer> SIZES = List.of(3, 5, 7, 9, 11, 13);
    private static final int MEDIAN_LIMIT_MS = 20;
    private static final int MAX_LOAD = 5_000_000;
    private static final int REFINEMENTS = 3;

    private final LabOptions options;
    private final int lightLoad;
    private final Duration window;

    Scale(LabOptions options) {
        this.options = options;
        lightLoad = options.loadOr(25_000);
        window = options.windowOr(Duration.ofMillis(options.real() ? 2_000 : 200));
    }

    @Override
    public String title() {
        return "Scale: 3 to 13 replicas";
    }

    @Override
    public String procedure() {
        return "Groups of each size run on a LAN. The load starts at " + Numbers.rounded(lightLoad)
                + " commands a second and doubles until the median latency passes " + MEDIAN_LIMIT_MS
                + " ms or the group falls behind. Three halvings of the last step then place the limit within 9%."
                + " Each load is measured for " + MethodSection.seconds(window) + ".";
    }

    @Override
    public Optional<RoundTrips> wan() {
        return Optional.empty();
    }

    @Override
    public List<Trial> trials() {
        return options.thinned(SIZES).stream()
                .flatMap(size -> options.setupsWithAndWithoutIds(Sites.lan(size)).stream())
                .map(setup -> new Trial(PEAK, setup, this::play))
                .toList();
    }

    private void play(Run run) {
        int size = run.bed.members().size();
        run.settle(Pace.LAN.settling());
        Map<Figure, Double> best = measure(run, lightLoad);
        run.observe(LIGHT, size, best);
        if (!acceptable(best)) return;

        double borne = lightLoad;
        double step = 2;
        for (int refinements = 0; refinements <= REFINEMENTS && borne < MAX_LOAD; ) {
            Map<Figure, Double> figures = measure(run, borne * step);
            boolean bore = acceptable(figures);
            if (bore) {
                best = figures;
                borne *= step;
            }
            if (!bore || refinements > 0) {
                step = Math.sqrt(step);
                refinements++;
            }
        }
        run.observe(PEAKS, size, best);
    }

    private Map<Figure, Double> measure(Run run, double load) {
        run.clients.offer(load, Pace.LAN.rampUp());
        return run.measure(() -> run.clients.offer(load, window));
    }

    private static boolean acceptable(Map<Figure, Double> figures) {
        return Run.keptUp(figures) && figures.getOrDefault(Figure.MEDIAN_MS, Double.NaN) <= MEDIAN_LIMIT_MS;
    }

    @Override
    public void present(Results results, Report report) {
        Axis replicas = Axis.linear("replicas");
        Results peaks = results.in(PEAKS);
        report.heading("Capacity");
        if (peaks.observations().isEmpty()) {
            report.callout("No group bore even the first load within " + MEDIAN_LIMIT_MS + " ms.");
        } else {
            report.callout(Tables.sentence("Commands a second, smallest group to largest", peaks, Scale::ends));
            report.chart(peaks.chart(
                    "Highest load borne with a median within " + MEDIAN_LIMIT_MS + " ms",
                    replicas,
                    Figure.OFFERED_PER_S,
                    Axis::linear));
            Tables.bySystem(report, peaks, "replicas", Figure.OFFERED_PER_S);
        }
        report.heading("At " + Numbers.rounded(lightLoad) + " commands a second");
        report.chart(results.in(LIGHT).chart("Median latency", replicas, Figure.MEDIAN_MS, Axis::linear));
    }

    private static String ends(Results system) {
        List<Double> sizes = system.xs();
        return Stream.of(sizes.get(0), sizes.get(sizes.size() - 1))
                .map(size -> Numbers.rounded(system.at(size).median(Figure.OFFERED_PER_S)))
                .collect(Collectors.joining(" to "));
    }
}
