package io.hedgerow.lab.experiments;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.LoadHistory;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whether a group finds its fastest machine, and finds it again. */
final class LeaderTuning implements Experiment {
    private static final Sweep TIMELINE = new Sweep("tuning.csv", "second");
    private static final Sweep PHASES = new Sweep("tuning-phases.csv", "phase_starts_at_s");
    private static final List<Integer> SIZES = List.of(3, 5, 9);
    private static final double SLOWEST = 3;
    private static final double ORDINARY = 2;
    private static final int TICKS_A_POINT = 5;
    private static final int TICKS_TO_COUNT_AS_KEPT = 20;

    private final LabOptions options;
    private final int load;
    private final Duration firstPhase;
    private final Duration secondPhase;

    LeaderTuning(LabOptions options) {
        this.options = options;
        load = options.loadOr(80_000);
        firstPhase = options.windowOr(Duration.ofSeconds(7));
        secondPhase = options.windowOr(Duration.ofSeconds(13));
    }

    @Override
    public String title() {
        return "Tuning: finding the fastest leader";
    }

    @Override
    public String procedure() {
        return "Unequal machines on a LAN take " + Numbers.rounded(load) + " commands a second. One has the standard"
                + " processor; the first leader's takes " + Numbers.rounded(SLOWEST) + " times as long, and the"
                + " others' " + Numbers.rounded(ORDINARY) + " times. After " + MethodSection.seconds(firstPhase)
                + " the fastest machine trades speeds with an ordinary one, and the run goes on for "
                + MethodSection.seconds(secondPhase) + ". The fastest counts as found once it leads for "
                + Numbers.rounded(LoadHistory.seconds(TICKS_TO_COUNT_AS_KEPT)) + " s on end.";
    }

    @Override
    public Optional<RoundTrips> wan() {
        return Optional.empty();
    }

    @Override
    public List<Trial> trials() {
        return SIZES.stream()
                .flatMap(size -> options.setups(Sites.lan(size)).stream())
                .map(setup -> new Trial(setup.sites().size() + " replicas", setup, run -> play(run, setup)))
                .toList();
    }

    private void play(Run run, Setup setup) {
        run.settle(LoadHistory.TICK.multipliedBy(3));
        int members = run.bed.members().size();
        int weakest = run.clients.leader();
        List<Integer> others = run.random
                .ints(0, members)
                .filter(member -> member != weakest)
                .distinct()
                .limit(2)
                .boxed()
                .toList();

        int start = run.clients.tick();
        List<Phase> phases = new ArrayList<>();
        for (Duration length : List.of(firstPhase, secondPhase)) {
            int from = run.clients.tick();
            Phase phase = new Phase(weakest, others.get(phases.size()), from, from + LoadHistory.ticksIn(length));
            for (int member = 0; member < members; member++) run.bed.slowDown(member, phase.slowdown(member));
            run.clients.offer(load, length);
            phases.add(phase);
        }
        run.clients.drain();
        phases.forEach(phase -> observe(run, phase, start, setup.hasLeader()));
    }

    private record Phase(int weakest, int fastest, int from, int to) {
        double slowdown(int member) {
            if (member == fastest) return 1;
            return member == weakest ? SLOWEST : ORDINARY;
        }
    }

    private static void observe(Run run, Phase phase, int start, boolean hasLeader) {
        for (int from = phase.from(); from < phase.to(); from += TICKS_A_POINT) {
            int to = Math.min(phase.to(), from + TICKS_A_POINT);
            Map<Figure, Double> figures = run.service(from, to);
            if (hasLeader) figures.put(Figure.LEADER_SLOWDOWN, phase.slowdown(run.clients.leaderAt(to - 1)));
            run.observe(TIMELINE, LoadHistory.seconds(to - start), figures);
        }
        Map<Figure, Double> end = run.service(Math.max(phase.from(), phase.to() - TICKS_TO_COUNT_AS_KEPT), phase.to());
        if (hasLeader) end.put(Figure.FOUND_AFTER_S, secondsToFind(run, phase));
        run.observe(PHASES, LoadHistory.seconds(phase.from() - start), end);
    }

    private static double secondsToFind(Run run, Phase phase) {
        int held = 0;
        for (int tick = phase.from(); tick < phase.to(); tick++) {
            held = run.clients.leaderAt(tick) == phase.fastest() ? held + 1 : 0;
            if (held == TICKS_TO_COUNT_AS_KEPT) return LoadHistory.seconds(tick + 2 - held - phase.from());
        }
        return Double.POSITIVE_INFINITY;
    }

    @Override
    public String finding(Results results) {
        String scenario = results.scenarios().get(0);
        Results first = results.in(PHASES).in(scenario).at(0);
        String finding = first.has(Figure.FOUND_AFTER_S)
                ? "in the time to find the fastest machine, "
                        + Standings.lowest(first, Figure.FOUND_AFTER_S).verdict() + "; "
                : "";
        return "among " + scenario + ", " + finding + "in median latency at the end of the first phase, "
                + Standings.lowest(first, Figure.MEDIAN_MS).verdict();
    }

    @Override
    public Optional<String> caveat(Protocol protocol) {
        Setup setup = Setup.of(Sites.lan(SIZES.get(0)), protocol);
        return setup.hasLeader()
                ? Optional.empty()
                : Optional.of(setup.label() + " has no leader to move, so only its latency is compared.");
    }

    @Override
    public void present(Results results, Report report) {
        Axis time = Axis.linear("seconds");
        double change = LoadHistory.seconds(LoadHistory.ticksIn(firstPhase));
        for (String scenario : results.scenarios()) {
            Results phases = results.in(PHASES).in(scenario);
            Results led = phases.where(observation -> observation.figures().containsKey(Figure.FOUND_AFTER_S));
            report.heading(scenario);
            if (!led.observations().isEmpty()) {
                report.callout(Tables.sentence(
                        "The time until the fastest machine leads, at first and after the change",
                        led,
                        system -> found(system, 0) + " and " + found(system, change)));
            }
            report.chart(results.in(TIMELINE)
                    .in(scenario)
                    .chart("Median latency over time", time, Figure.MEDIAN_MS, Axis::log)
                    .marker("speeds change", change));
            report.paragraph("The median latency at the end of each phase:");
            Tables.bySystem(report, phases, "phase from", Unit.SECONDS, Figure.MEDIAN_MS);
        }
    }

    private static String found(Results system, double phaseStart) {
        return Tables.cell(system.at(phaseStart), Figure.FOUND_AFTER_S);
    }
}
