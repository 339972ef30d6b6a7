package io.hedgerow.lab.experiments;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;

/** Service under an attacker who delays a few members at a time. */
final class Attack implements Experiment {
    private static final Duration PERIOD = Duration.ofSeconds(5);
    private static final Duration DELAY = Duration.ofMillis(500);
    private static final String RANDOM = "A random minority is delayed";
    private static final String AVOIDED = "A random minority is delayed, and clients avoid it";
    private static final String LEADER = "Whoever leads is delayed";

    private final LabOptions options;
    private final LoadSweep sweep;
    private final Duration window;
    private final Victims victims;

    Attack(LabOptions options) {
        this.options = options;
        sweep = new LoadSweep("attack.csv", options.loadsOr(2_500, 25_000, 75_000, 200_000, 400_000, 800_000));
        window = options.windowOr(PERIOD.multipliedBy(5));
        int periods = (int) window.plus(PERIOD).minusNanos(1).dividedBy(PERIOD);
        victims = new Victims(options.regions().size(), periods, options.seed());
    }

    @Override
    public String title() {
        return "Attack: members delayed in turn";
    }

    @Override
    public String procedure() {
        return "There is one replica in each region. Every " + MethodSection.seconds(PERIOD)
                + " an attacker chooses anew"
                + " whom to delay, and adds " + DELAY.toMillis() + " ms to all that they send. One attacker takes the"
                + " largest minority, in a random order that is the same for every load and protocol, and that covers"
                + " every minority in " + victims.runsToCoverAll()
                + " runs. The other takes the member that most name as leader. The load rises"
                + " in steps of " + MethodSection.seconds(window) + " until the group completes less than 90% of it."
                + " Clients stay at their members, so those at a delayed one wait out its delay whatever the protocol. One more"
                + " case, at the three lightest loads, has them use the other members, as if they sent each command to all.";
    }

    @Override
    public Optional<RoundTrips> wan() {
        return Optional.of(options.regions());
    }

    @Override
    public List<Trial> trials() {
        List<Trial> trials = new ArrayList<>();
        for (Setup setup : options.setups(options.regions())) {
            trials.add(new Trial(
                    RANDOM, setup, run -> play(run, sweep, period -> delay(run, victims.in(run.number, period)))));
            trials.add(new Trial(
                    AVOIDED, setup, run -> play(run, sweep.lightest(3), period -> delayAndAvoid(run, period))));
            trials.add(new Trial(
                    LEADER, setup, run -> play(run, sweep, period -> delay(run, List.of(run.clients.leader())))));
        }
        return trials;
    }

    private void play(Run run, LoadSweep loads, IntConsumer strike) {
        Pace pace = Pace.of(run.setup());
        run.settle(pace.settling());
        loads.climb(run, load -> {
            // The pipeline fills under attack too, or the first seconds would count as lost throughput.
            strike.accept(-1);
            run.clients.offer(load, pace.rampUp().plus(DELAY.multipliedBy(2)));
            return run.measure(() -> {
                int period = 0;
                for (Duration left = window; left.compareTo(Duration.ZERO) > 0; left = left.minus(PERIOD)) {
                    strike.accept(period++);
                    run.clients.offer(load, Collections.min(List.of(left, PERIOD)));
                }
            });
        });
    }

    private void delayAndAvoid(Run run, int period) {
        List<Integer> delayed = victims.in(run.number, period);
        delay(run, delayed);
        run.clients.avoid(delayed);
    }

    private static void delay(Run run, List<Integer> victims) {
        for (int member = 0; member < run.bed.members().size(); member++) {
            run.bed.delaySends(member, victims.contains(member) ? DELAY : Duration.ZERO);
        }
    }

    @Override
    public String finding(Results results) {
        double lightest = results.xs().get(0);
        return "in median latency at " + Unit.PER_S.format(lightest) + " "
                + Tables.byScenario(results.at(lightest), "when ", at -> Standings.lowest(at, Figure.MEDIAN_MS));
    }

    @Override
    public Optional<String> caveat(Protocol protocol) {
        Setup setup = Setup.of(options.regions(), protocol);
        return setup.hasLeader()
                ? Optional.empty()
                : Optional.of(setup.label() + " has no leader, so “whoever leads” is the member that does its chores.");
    }

    @Override
    public void present(Results results, Report report) {
        for (String scenario : results.scenarios()) {
            report.heading(scenario);
            sweep.present(results.in(scenario), report);
        }
    }
}
