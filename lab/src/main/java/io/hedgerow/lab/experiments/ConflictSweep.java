package io.hedgerow.lab.experiments;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.ProtocolNames;
import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** What conflicts cost the protocols that let commands pass each other, beside those that do not. */
final class ConflictSweep implements Experiment {
    private static final Sweep SHARES = new Sweep("conflicts.csv", "conflict_percent");
    private static final List<Integer> PERCENTS = List.of(0, 2, 25, 100);

    private final LabOptions options;
    private final List<Integer> loads;
    private final Duration window;

    ConflictSweep(LabOptions options) {
        this.options = options;
        loads = options.loadsOr(100, 2_000);
        window = options.windowOr(Duration.ofSeconds(20));
    }

    @Override
    public String title() {
        return "Conflicts: EPaxos against the rest";
    }

    @Override
    public String procedure() {
        return "There is one replica in each region, and nothing fails. A share of the commands write one and the same"
                + " key, and so conflict. Each of the others has a key of its own. The share is "
                + Standings.listed(PERCENTS.stream().map(Unit.PERCENT::format).toList())
                + " in turn, each measured for " + MethodSection.seconds(window) + ". A heavier load puts more commands"
                + " in a batch and more batches in flight, so the same share costs more.";
    }

    @Override
    public Optional<RoundTrips> wan() {
        return Optional.of(options.regions());
    }

    @Override
    public List<Trial> trials() {
        List<Trial> trials = new ArrayList<>();
        for (int load : loads) {
            for (Setup setup : options.setups(options.regions())) {
                trials.add(new Trial(
                        "At " + Numbers.rounded(load) + " commands a second",
                        mindsConflicts(setup.protocol()) ? setup.withConflicts(0) : setup,
                        run -> play(run, load)));
            }
        }
        return trials;
    }

    private static boolean mindsConflicts(Protocol protocol) {
        return protocol == Protocol.EPAXOS || protocol == Protocol.MENCIUS;
    }

    private void play(Run run, int load) {
        run.settle(Pace.of(run.setup()).settling());
        Map<Figure, Double> figures = Map.of();
        for (int percent : PERCENTS) {
            if (figures.isEmpty() || mindsConflicts(run.setup().protocol())) {
                run.clients.conflictOn(percent / 100.0);
                run.clients.offer(load, Pace.of(run.setup()).rampUp());
                figures = run.measure(() -> run.clients.offer(load, window));
            }
            run.observe(SHARES, percent, figures);
        }
    }

    @Override
    public String finding(Results results) {
        String scenario = results.scenarios().get(0);
        Results lightest = results.in(scenario);
        return "in mean latency " + scenario.toLowerCase(Locale.ROOT) + " with no conflicts, "
                + Standings.lowest(lightest.at(0), Figure.MEAN_MS).verdict() + "; when all commands conflict, "
                + Standings.lowest(lightest.at(100), Figure.MEAN_MS).verdict();
    }

    @Override
    public Optional<String> caveat(Protocol protocol) {
        return protocol == Protocol.MENCIUS
                ? Optional.of("Mencius commits out of order here too, which it does in no other experiment.")
                : Optional.empty();
    }

    @Override
    public void present(Results results, Report report) {
        List<String> unaffected = options.protocols().stream()
                .distinct()
                .filter(protocol -> !mindsConflicts(protocol))
                .map(ProtocolNames::of)
                .toList();
        if (!unaffected.isEmpty()) {
            report.paragraph("The sweep does not apply to " + Standings.listed(unaffected) + ", where all commands keep"
                    + " one order whatever their keys. One measurement stands for every share.");
        }
        Axis share = Axis.linear(Unit.PERCENT.caption("commands on one key"));
        for (String scenario : results.scenarios()) {
            report.heading(scenario);
            report.chart(
                    results.in(scenario).chart("Mean latency against conflicts", share, Figure.MEAN_MS, Axis::log));
            Tables.bySystem(report, results.in(scenario), "on one key", Unit.PERCENT, Figure.MEAN_MS);
        }
    }
}
