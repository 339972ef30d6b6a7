package io.hedgerow.lab.experiments;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Latency against load in a calm cluster. */
final class Throughput implements Experiment {
    private static final String LAN = "On a LAN";
    private static final String WAN = "Across regions";

    private final LabOptions options;
    private final LoadSweep sweep;
    private final Duration lanWindow;
    private final Duration wanWindow;

    Throughput(LabOptions options) {
        this.options = options;
        sweep = new LoadSweep(
                "throughput.csv", options.loadsOr(10_000, 25_000, 50_000, 100_000, 200_000, 400_000, 800_000));
        lanWindow = options.windowOr(Duration.ofMillis(options.real() ? 2_000 : 500));
        wanWindow = options.windowOr(Duration.ofSeconds(2));
    }

    @Override
    public String title() {
        return "Throughput: latency against load";
    }

    @Override
    public String procedure() {
        return "Nothing fails. Five replicas on a LAN, and then one in each region, take a load that rises in steps"
                + " until the group completes less than 90% of it. Each step is measured for "
                + MethodSection.seconds(lanWindow) + " on the LAN and " + MethodSection.seconds(wanWindow)
                + " across regions."
                + " QuePaxa runs twice: agreeing on batch ids, which takes the payload off the leader's link, and"
                + " without them.";
    }

    @Override
    public Optional<RoundTrips> wan() {
        return Optional.of(options.regions());
    }

    @Override
    public List<Trial> trials() {
        List<Trial> trials = new ArrayList<>();
        for (Setup setup : options.setupsWithAndWithoutIds(Sites.lan(5))) {
            trials.add(new Trial(LAN, setup, run -> play(run, Pace.LAN, lanWindow)));
        }
        for (Setup setup : options.setupsWithAndWithoutIds(options.regions())) {
            trials.add(new Trial(WAN, setup, run -> play(run, Pace.of(setup), Pace.window(setup, wanWindow))));
        }
        return trials;
    }

    private void play(Run run, Pace pace, Duration window) {
        run.settle(pace.settling());
        sweep.climb(run, load -> {
            run.clients.offer(load, pace.rampUp());
            return run.measure(() -> run.clients.offer(load, window));
        });
    }

    @Override
    public String finding(Results results) {
        return "in the most commands completed "
                + Tables.byScenario(results, "", scenario -> Standings.highest(scenario, LoadSweep::peak, Unit.PER_S));
    }

    @Override
    public Optional<String> caveat(Protocol protocol) {
        Setup setup = Setup.of(options.regions(), protocol);
        Duration longer = Pace.window(setup, wanWindow);
        return longer.equals(wanWindow)
                ? Optional.empty()
                : Optional.of("Across regions " + setup.label() + " answers in a few large waves, so each of its steps"
                        + " is measured for " + MethodSection.seconds(longer) + ".");
    }

    @Override
    public void present(Results results, Report report) {
        for (String scenario : results.scenarios()) {
            report.heading(scenario);
            sweep.present(results.in(scenario), report);
        }
    }
}
