package io.hedgerow.lab.experiments;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.LoadHistory;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.Testbed;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ObjIntConsumer;

/** The pause after the leader dies. */
final class Recovery implements Experiment {
    private static final Sweep SET = new Sweep("recovery.csv", "delay_ms");
    private static final Sweep DEFAULTS = new Sweep("recovery-defaults.csv", "load_per_s");
    private static final int TIMEOUTS_TO_WAIT = 3;

    private record Death(String scenario, ObjIntConsumer<Testbed> cause) {}

    private static final List<Death> DEATHS = List.of(
            new Death("The leader falls silent", Testbed::silence),
            new Death("The leader's process is killed", Testbed::kill));

    private final LabOptions options;
    private final PatienceSweep patience;
    private final int load;
    private final Duration window;

    Recovery(LabOptions options) {
        this.options = options;
        patience = new PatienceSweep(options);
        load = options.loadOr(25_000);
        window = options.windowOr(Duration.ofSeconds(4));
    }

    @Override
    public String title() {
        return "Recovery: the pause after the leader dies";
    }

    @Override
    public String procedure() {
        return "There is one replica in each region. The leader dies while the others take " + Numbers.rounded(load)
                + " commands a second; where there is no leader, one member does. It either falls silent, as in a"
                + " power cut, or is killed, so that its connections close. The pause is the longest time in which no"
                + " member acknowledges a command, within the next " + MethodSection.seconds(window) + " plus "
                + TIMEOUTS_TO_WAIT + " times the delay or timeout. Each protocol runs with its default settings, and"
                + " then with QuePaxa's hedging delay or the others' timeout set to each value in turn. A short pause"
                + " does not mean quick answers, so the latency in that time is given too.";
    }

    @Override
    public Optional<RoundTrips> wan() {
        return Optional.of(options.regions());
    }

    @Override
    public List<Trial> trials() {
        List<Trial> trials = new ArrayList<>();
        for (Death death : DEATHS) {
            for (Setup setup : options.setups(options.regions())) {
                trials.add(new Trial(
                        death.scenario(),
                        setup,
                        run -> run.observe(DEFAULTS, load, play(run, death, Duration.ofSeconds(1)))));
                for (Duration delay : patience.values()) {
                    trials.add(new Trial(
                            death.scenario(),
                            setup.withPatience(delay),
                            run -> run.observe(SET, (double) delay.toMillis(), play(run, death, delay))));
                }
            }
        }
        return trials;
    }

    private Map<Figure, Double> play(Run run, Death death, Duration timeout) {
        Pace pace = Pace.of(run.setup());
        run.settle(pace.settling());
        int victim = run.clients.leader();
        run.clients.avoid(List.of(victim));
        run.clients.offer(load, pace.rampUp());

        death.cause().accept(run.bed, victim);
        int from = run.clients.tick();
        Duration watched = window.plus(timeout.multipliedBy(TIMEOUTS_TO_WAIT));
        Map<Figure, Double> figures = run.measure(() -> run.clients.offer(load, watched));
        double pause = run.clients.history().longestPauseMillis(from, from + LoadHistory.ticksIn(watched));
        figures.put(Figure.PAUSE_MS, pause);
        // Any pause leaves the group behind for a while. Only one that does not end is a collapse.
        figures.put(Figure.COLLAPSED, Double.isInfinite(pause) ? 1.0 : 0.0);
        return figures;
    }

    @Override
    public String finding(Results results) {
        return "in the pause with default settings "
                + Tables.byScenario(results.in(DEFAULTS), "when ", death -> Standings.lowest(death, Figure.PAUSE_MS));
    }

    @Override
    public Optional<String> caveat(Protocol protocol) {
        return patience.caveat(protocol);
    }

    @Override
    public void present(Results results, Report report) {
        for (String scenario : results.scenarios()) {
            Results set = results.in(SET).in(scenario);
            report.heading(scenario);
            report.callout(Tables.sentence(
                    "The pause with default settings",
                    results.in(DEFAULTS).in(scenario),
                    system -> Tables.cell(system, Figure.PAUSE_MS)));
            Tables.atPoint(report, results.in(DEFAULTS).in(scenario), Figure.PAUSE_MS, Figure.MEDIAN_MS, Figure.P99_MS);
            report.chart(patience.chart(set, "The pause at each setting", Figure.PAUSE_MS, Axis::log));
            Tables.bySystem(report, set, PatienceSweep.VARIABLE, Unit.MS, Figure.PAUSE_MS);
        }
    }
}
