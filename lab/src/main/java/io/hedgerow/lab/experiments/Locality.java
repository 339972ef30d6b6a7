package io.hedgerow.lab.experiments;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.local.LocalCluster;
import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Chart;
import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.LoadHistory;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** What a home zone and a commit quorum save the writers in one region, and cost those elsewhere. */
final class Locality implements Experiment {
    private static final Sweep SHARES = new Sweep("locality.csv", "from_elsewhere_percent");
    private static final List<Integer> PERCENTS = List.of(0, 50, 100);
    private static final int HOME_VOTERS = 3;
    private static final int COMMIT_QUORUM = 2;
    private static final String SPANNING = "Spanning the regions";
    private static final String HOME = "With a home zone";
    private static final String FLEXIBLE = "With a commit quorum of " + COMMIT_QUORUM;

    private final LabOptions options;
    private final int load;
    private final Duration window;

    Locality(LabOptions options) {
        this.options = options;
        load = options.loadOr(200);
        window = options.windowOr(Duration.ofSeconds(5));
    }

    @Override
    public String title() {
        return "Locality: home zones and commit quorums";
    }

    @Override
    public String procedure() {
        return "Nothing fails. A group that spans the regions has a voter in each, and commits on a majority or else on"
                + " a commit quorum of " + COMMIT_QUORUM + ", which survives only one failure. A group with a home zone"
                + " has " + HOME_VOTERS + " voters on a LAN in " + home() + ", and a copy without a vote in each other"
                + " region; it stops if its home is lost. At first all of " + Numbers.rounded(load) + " writes a second"
                + " come from " + home()
                + ", where any leader is put. Then half of them, and then all, come evenly from"
                + " the other regions. Each share is measured for " + MethodSection.seconds(window) + ", after QuePaxa"
                + " has had time to move its leader.";
    }

    private String home() {
        return options.regions().sites().get(0);
    }

    @Override
    public Optional<RoundTrips> wan() {
        return Optional.of(options.regions());
    }

    @Override
    public List<Trial> trials() {
        List<Trial> trials = new ArrayList<>();
        for (Setup setup : options.setups(options.regions())) {
            trials.add(new Trial(SPANNING, setup, this::play));
            trials.add(new Trial(HOME, setup.withHome(HOME_VOTERS), this::play));
            if (setup.hasLeader()) trials.add(new Trial(FLEXIBLE, setup.withCommitQuorum(COMMIT_QUORUM), this::play));
        }
        return trials;
    }

    private void play(Run run) {
        Setup setup = run.setup();
        int atHome = Math.max(1, setup.layout().homeVoters());
        boolean spans = atHome == 1;
        run.clients.use(writers(atHome, setup.sites().size(), 0));
        if (spans && setup.hasLeader()) leadFromHome(run);
        for (int percent : PERCENTS) {
            run.clients.use(writers(atHome, setup.sites().size(), percent));
            run.clients.offer(load, (spans ? Pace.of(setup) : Pace.LAN).settling());
            run.observe(SHARES, percent, run.measure(() -> run.clients.offer(load, window)));
        }
    }

    /** A list of members in which this share of the entries are outside the home. */
    private static List<Integer> writers(int atHome, int members, int percentElsewhere) {
        int elsewhere = members - atHome;
        List<Integer> writers = new ArrayList<>();
        for (int member = 0; member < members; member++) {
            int weight = member < atHome ? (100 - percentElsewhere) * elsewhere : percentElsewhere * atHome;
            writers.addAll(Collections.nCopies(weight, member));
        }
        return writers;
    }

    /** A leader anywhere else would flatter the home zone. */
    private static void leadFromHome(Run run) {
        CompletableFuture<Void> moved = run.bed
                .members()
                .get(0)
                .transferLeadership(LocalCluster.names(1).get(0));
        while (!moved.isDone()) run.settle(LoadHistory.TICK);
        moved.join();
    }

    @Override
    public String finding(Results results) {
        String system = results.systems().get(0);
        Results own = results.of(system);
        String compared = own.scenarios().stream()
                .map(scenario -> mean(own.in(scenario).at(0)) + " " + scenario.toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(", "));
        double share = own.in(HOME).at(0).median(Figure.MEAN_MS)
                / own.in(SPANNING).at(0).median(Figure.MEAN_MS);
        String finding = "under " + system + " a write from " + home() + " takes on average " + compared;
        return Double.isFinite(share)
                ? finding + ", so the home zone needs " + Unit.PERCENT.format(100 * share) + " of the spanning group's"
                        + " time; from elsewhere a write takes "
                        + mean(own.in(HOME).at(100)) + " with it and "
                        + mean(own.in(SPANNING).at(100)) + " without"
                : finding;
    }

    private static String mean(Results point) {
        return Unit.MS.format(point.median(Figure.MEAN_MS));
    }

    @Override
    public Optional<String> caveat(Protocol protocol) {
        Setup setup = Setup.of(options.regions(), protocol);
        return setup.hasLeader() ? Optional.empty() : Optional.of(setup.label() + " cannot have a commit quorum.");
    }

    @Override
    public void present(Results results, Report report) {
        report.heading("Mean latency of writes from " + home());
        byLayout(results.at(0), report);
        report.heading("Mean latency of writes from elsewhere");
        byLayout(results.at(100), report);
        report.heading("As more writes come from elsewhere");
        Axis elsewhere = Axis.linear(Unit.PERCENT.caption("writes from elsewhere"));
        for (String system : results.systems()) {
            Results own = results.of(system);
            Chart chart = new Chart(system, elsewhere, Axis.linear(Figure.MEAN_MS.caption()));
            for (String scenario : own.scenarios()) {
                Results line = own.in(scenario);
                chart.line(
                        scenario,
                        line.xs().stream()
                                .map(x -> line.at(x).spread(Figure.MEAN_MS, x))
                                .toList());
            }
            report.chart(chart);
        }
    }

    private static void byLayout(Results point, Report report) {
        List<List<String>> rows = point.systems().stream()
                .map(system -> Tables.row(
                        system,
                        point.scenarios().stream()
                                .map(scenario -> Tables.cell(point.of(system).in(scenario), Figure.MEAN_MS))))
                .toList();
        report.table(Tables.row("protocol", point.scenarios().stream()), rows);
    }
}
