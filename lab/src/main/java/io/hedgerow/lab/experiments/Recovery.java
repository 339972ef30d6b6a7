package io.hedgerow.lab.experiments;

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
    private static final Sweep FIXED = new Sweep("recovery.csv", "delay_ms");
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
                + " commands a second; for Mencius, which has none, one member does. It either falls silent, as in a"
                + " power cut, or is killed, so that its connections close. The pause is the longest time in which no"
                + " member acknowledges a command, within the next " + MethodSection.seconds(window) + " plus "
                + TIMEOUTS_TO_WAIT + " times the delay or timeout. Each protocol runs with its default settings, and"
                + " then with QuePaxa's hedging delay or the others' timeout fixed at each value in turn.";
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
                            run -> run.observe(FIXED, (double) delay.toMillis(), play(run, death, delay))));
                }
            }
        }
        return trials;
    }

    private Map<Figure, Double> play(Run run, Death death, Duration timeout) {
        Pace pace = Pace.of(options.regions());
        run.settle(pace.settling());
        int victim = run.clients.leader();
        run.clients.avoid(List.of(victim));
        run.clients.offer(load, pace.rampUp());

        death.cause().accept(run.bed, victim);
        int from = run.clients.tick();
        Duration watched = window.plus(timeout.multipliedBy(TIMEOUTS_TO_WAIT));
        Map<Figure, Double> figures = run.measure(() -> run.clients.offer(load, watched));
        figures.put(
                Figure.PAUSE_MS, run.clients.history().longestPauseMillis(from, from + LoadHistory.ticksIn(watched)));
        return figures;
    }

    @Override
    public void present(Results results, Report report) {
        for (String scenario : results.scenarios()) {
            Results fixed = results.in(FIXED).in(scenario);
            report.heading(scenario);
            report.callout(Tables.sentence(
                    "The pause in ms with default settings",
                    results.in(DEFAULTS).in(scenario),
                    system -> Numbers.withRange(system.spread(Figure.PAUSE_MS, load))));
            report.chart(patience.chart(fixed, "The pause with a fixed setting", Figure.PAUSE_MS, Axis::log));
            Tables.bySystem(report, fixed, PatienceSweep.VARIABLE, Figure.PAUSE_MS);
        }
    }
}
