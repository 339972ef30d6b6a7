package io.hedgerow.lab.experiments;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.EnumMap;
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
        double borne = acceptable(best) ? lightLoad : 0;
        double step = 2;
        for (int refinements = 0; refinements <= REFINEMENTS && borne > 0 && borne < MAX_LOAD; ) {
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
        Map<Figure, Double> peak = new EnumMap<>(best);
        peak.put(Figure.BORNE_PER_S, borne);
        peak.put(Figure.COLLAPSED, borne == 0 ? 1.0 : 0.0);
        run.observe(PEAKS, size, peak);
    }

    private Map<Figure, Double> measure(Run run, double load) {
        run.clients.offer(load, Pace.LAN.rampUp());
        return run.measure(() -> run.clients.offer(load, window));
    }

    private static boolean acceptable(Map<Figure, Double> figures) {
        return Run.keptUp(figures) && figures.getOrDefault(Figure.MEDIAN_MS, Double.NaN) <= MEDIAN_LIMIT_MS;
    }

    @Override
    public String finding(Results results) {
        Results peaks = results.in(PEAKS);
        return "in the load borne within " + MEDIAN_LIMIT_MS + " ms "
                + ends(peaks)
                        .map(size -> "by " + Unit.REPLICAS.format(size) + ", "
                                + Standings.highest(peaks.at(size), one -> one.median(Figure.BORNE_PER_S), Unit.PER_S)
                                        .verdict())
                        .collect(Collectors.joining("; "));
    }

    @Override
    public Optional<String> caveat(Protocol protocol) {
        return protocol == Protocol.RABIA
                ? Optional.of(
                        "Rabia decides one batch at a time, so its latency grows with the group at any load. Where"
                                + " it misses the limit even at the first load, it counts as bearing none.")
                : Optional.empty();
    }

    @Override
    public void present(Results results, Report report) {
        Axis replicas = Axis.linear("replicas");
        Results peaks = results.in(PEAKS);
        report.heading("Capacity");
        report.callout(Tables.sentence(
                "Load borne, smallest group to largest",
                peaks,
                system -> ends(system)
                        .map(size -> Unit.PER_S.format(system.at(size).median(Figure.BORNE_PER_S)))
                        .collect(Collectors.joining(" to "))));
        report.chart(peaks.chart(
                        "Highest load borne with a median within " + MEDIAN_LIMIT_MS + " ms",
                        replicas,
                        Figure.BORNE_PER_S,
                        Axis::linear)
                .crosses("never", "collapsed: too slow even at the first load"));
        Tables.bySystem(report, peaks, "group", Unit.REPLICAS, Figure.BORNE_PER_S);
        report.heading("At " + Numbers.rounded(lightLoad) + " commands a second");
        report.chart(results.in(LIGHT).chart("Median latency", replicas, Figure.MEDIAN_MS, Axis::log));
        Tables.bySystem(report, results.in(LIGHT), "group", Unit.REPLICAS, Figure.MEDIAN_MS);
    }

    private static Stream<Double> ends(Results results) {
        List<Double> sizes = results.xs();
        return Stream.of(sizes.get(0), sizes.get(sizes.size() - 1));
    }
}
