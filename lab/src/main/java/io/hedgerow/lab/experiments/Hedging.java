package io.hedgerow.lab.experiments;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;

/** What it costs to wait too little. */
final class Hedging implements Experiment {
    private static final Sweep DELAYS = new Sweep("hedging.csv", "delay_ms");
    private static final String CALM = "calm";

    private final LabOptions options;
    private final PatienceSweep patience;
    private final int load;
    private final Duration window;

    Hedging(LabOptions options) {
        this.options = options;
        patience = new PatienceSweep(options);
        load = options.loadOr(25_000);
        window = options.windowOr(Duration.ofSeconds(5));
    }

    @Override
    public String title() {
        return "Hedging: the price of impatience";
    }

    @Override
    public String procedure() {
        return "There is one replica in each region, and nothing fails. QuePaxa's hedging delay, which it normally"
                + " measures for itself, is set to each value in turn, and so is the other protocols' timeout. Each"
                + " value is measured for " + MethodSection.seconds(window) + " at " + Numbers.rounded(load)
                + " commands a second. Rabia and EPaxos answer in waves, and are measured for several times as long.";
    }

    @Override
    public Optional<RoundTrips> wan() {
        return Optional.of(options.regions());
    }

    @Override
    public List<Trial> trials() {
        List<Trial> trials = new ArrayList<>();
        for (Setup setup : options.setups(options.regions())) {
            for (Duration delay : patience.values()) {
                trials.add(new Trial(CALM, setup.withPatience(delay), run -> play(run, delay)));
            }
        }
        return trials;
    }

    private void play(Run run, Duration delay) {
        Pace pace = Pace.of(run.setup());
        run.settle(pace.settling());
        run.clients.offer(load, pace.rampUp().multipliedBy(2));
        Duration measured = Pace.window(run.setup(), window);
        run.observe(DELAYS, (double) delay.toMillis(), run.measure(() -> run.clients.offer(load, measured)));
    }

    @Override
    public String finding(Results results) {
        return "in median latency at each protocol's worst delay or timeout, "
                + Standings.lowest(
                                results,
                                system -> overDelays(system, Figure.MEDIAN_MS)
                                        .max()
                                        .orElseThrow(),
                                Unit.MS)
                        .verdict();
    }

    @Override
    public Optional<String> caveat(Protocol protocol) {
        return patience.caveat(protocol);
    }

    @Override
    public void present(Results results, Report report) {
        report.heading("Service");
        report.callout(Tables.sentence("The least share of the load completed, at any value", results, Hedging::worst));
        report.chart(patience.chart(results, "Throughput", Figure.COMPLETED_PERCENT, Axis::linear));
        report.chart(patience.chart(results, "Median latency", Figure.MEDIAN_MS, Axis::log));
        Tables.bySystem(report, results, PatienceSweep.VARIABLE, Unit.MS, Figure.MEDIAN_MS);
        report.heading("Cost");
        report.chart(patience.chart(results, "Traffic between members", Figure.BYTES_PER_COMMAND, Axis::log));

        Results quepaxa = results.where(observation -> observation.figures().containsKey(Figure.STEPS_PER_DECISION));
        if (!quepaxa.observations().isEmpty()) {
            report.paragraph("A QuePaxa step is one proposer's round trip to a majority, and a slot on the fast path"
                    + " takes one. Proposers that hedge add steps of their own.");
            report.chart(patience.chart(quepaxa, "QuePaxa's steps", Figure.STEPS_PER_DECISION, Axis::linear));
            Tables.byFigure(
                    report,
                    quepaxa,
                    "hedging delay",
                    Unit.MS,
                    Figure.STEPS_PER_DECISION,
                    Figure.FAST_PATH_PERCENT,
                    Figure.ROUNDS_DECIDING_PERCENT,
                    Figure.LEADER_CHANGES);
        }
    }

    private static String worst(Results system) {
        return Unit.PERCENT.format(
                overDelays(system, Figure.COMPLETED_PERCENT).min().orElseThrow());
    }

    private static DoubleStream overDelays(Results system, Figure figure) {
        return system.xs().stream().mapToDouble(delay -> system.at(delay).median(figure));
    }
}
