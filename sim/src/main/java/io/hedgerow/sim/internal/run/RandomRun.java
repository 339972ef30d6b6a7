package io.hedgerow.sim.internal.run;

import static java.time.Duration.ofMillis;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.CommutingHistory;
import io.hedgerow.sim.internal.check.Errands;
import io.hedgerow.sim.internal.check.Registers;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.rules.Referee;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Layout;
import io.hedgerow.sim.internal.run.setup.Roster;
import io.hedgerow.sim.internal.run.setup.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One seed's run: founding, a storm of faults and changes under load, and then calm, in which progress is demanded. */
public final class RandomRun {
    /** Far more than any healthy run takes; past it the nodes are busy for ever, and simulated time has all but stopped. */
    private static final long MAX_STEPS = 5_000_000;

    private final NavigableMap<String, Long> counts = new TreeMap<>();
    private final CommutingHistory commutingHistory = new CommutingHistory(this::report);
    private final Referee referee = new Referee(this::report);
    private final long seed;
    private final List<Protocol> protocols;
    private final Dice dice;
    private final Settings settings;
    private final Mischief mischief;
    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final boolean runsErrands;
    private final boolean placesErrands;
    private final boolean keepsAllEvents;
    private @Nullable ErrandUsers errands;

    private RandomRun(long seed, List<Protocol> protocols, Consumer<ClusterBuilder> adjust) {
        this.seed = seed;
        this.protocols = protocols;
        dice = new Dice(new SplittableRandom(seed).split());
        settings = Settings.draw(dice, protocols);
        ClusterBuilder builder = SimulatedCluster.withSeed(seed).maxSteps(MAX_STEPS);
        settings.applyTo(builder, dice);
        mischief = new Mischief(new Dice(new SplittableRandom(~seed).split()));
        builder.eachComputer(computer -> referee.watch(computer, mischief.meddlerFor(computer.name())));
        builder.stateMachine(Registers.NAME, (member, group) -> commutingHistory.newMachine(member));
        Dice errandDice = new Dice(new SplittableRandom(seed + Long.MIN_VALUE).split());
        runsErrands = errandDice.percent(30);
        keepsAllEvents = errandDice.percent(60);
        placesErrands = settings.layout().replicas() > 0 && errandDice.percent(70);
        if (runsErrands) declareErrands(builder, errandDice);
        adjust.accept(builder);
        checked = new CheckedCluster(builder).snapshotBytes((int) dice.scale(1, 4000));
        cluster = checked.cluster();
        Dice diskDice = new Dice(cluster.random("ledgers on disk"));
        if (dice.percent(15)) checked.ledgersKeepDisks();
        else if (diskDice.percent(50)) moveLedgersToDisk(diskDice);
    }

    /**
     * Runs a seed.
     *
     * @param protocols those that groups may start with; if there are several, groups switch between them
     * @param adjust has the last word on the cluster, to add a trace or a faulty part
     */
    public static Outcome run(long seed, List<Protocol> protocols, Consumer<ClusterBuilder> adjust) {
        return new RandomRun(seed, protocols, adjust).run();
    }

    /** In some runs members begin in memory, and each start may be the one from which a member is on disk. */
    private void moveLedgersToDisk(Dice draws) {
        int chance = draws.percent(60) ? 100 : 40;
        Set<String> moved = new HashSet<>();
        Set<Node> asked = new HashSet<>();
        checked.ledgersOnDisk(member -> {
            Node node = member.node();
            // By the name of the node, since a clone has its original's files.
            if (asked.add(node) && draws.percent(chance)) moved.add(node.name());
            return moved.contains(node.name());
        });
    }

    private void declareErrands(ClusterBuilder builder, Dice draws) {
        Layout layout = settings.layout();
        GroupOptions options = GroupOptions.of(Errands.NAME).withProtocol(draws.pick(layout.usable(protocols)));
        builder.stateMachine(
                        Errands.NAME,
                        (member, group) -> Objects.requireNonNull(errands).newMachine(member))
                .group(Errands.NAME, placesErrands ? options.withReplicas(layout.replicas()) : options);
        if (!keepsAllEvents) builder.eventRetention(draws.scale(100, 10_000));
    }

    private Outcome run() {
        Optional<Throwable> failure = Optional.empty();
        try {
            play();
        } catch (AssertionError | RuntimeException e) {
            cluster.note("FAIL", e.toString());
            failure = Optional.of(e);
        }
        counts.putAll(checked.counts());
        counts.put("message.straggled", mischief.stragglers());
        counts.put("simulator.steps", cluster.steps());
        counts.putAll(cluster.events());
        for (SimulatedMember member : cluster.members()) {
            counts.merge("disk.torn_or_lost_writes", member.disk().lossyPowerCuts(), Long::sum);
            counts.merge("disk.refused_writes", member.disk().refusedWrites(), Long::sum);
        }
        return new Outcome(seed, settings.founders(), cluster.nanoTime(), cluster.fingerprint(), counts, failure);
    }

    private void play() {
        cluster.note("run", "seed " + seed + ", " + settings);
        Roster roster = new Roster(checked, settings.layout());
        Groups groups = new Groups(checked, settings.layout(), protocols);
        Workload workload = new Workload(checked, roster, groups, settings);
        Steering steering = new Steering(checked, roster, groups, settings, protocols, this::count);
        CommutingWorkload commuting = new CommutingWorkload(checked, commutingHistory, roster, settings, protocols);
        Faults faults = new Faults(cluster, roster, workload, settings, this::count);
        Blows blows = new Blows(cluster, roster, steering, mischief, settings, this::count);
        Ambush ambush = new Ambush(cluster, referee, roster, workload, steering, blows, settings, this::count);
        Activities activities = new Activities(checked, roster, groups, settings, this::count);

        if (runsErrands) {
            int replicas = placesErrands ? settings.layout().replicas() : 0;
            errands = new ErrandUsers(checked, roster, keepsAllEvents, replicas, this::count);
            activities.add(errands);
        }
        count("layout." + settings.layout().kind().name().toLowerCase(Locale.ROOT));
        if (settings.layout().hosts() > 0) foundWithHosts(roster);
        for (SimulatedMember member : roster.processes()) roster.reviveAfter(dice.micros(1, 200_000), member);
        workload.start();
        commuting.start();
        steering.start();
        activities.start();
        Duration calm = dice.percent(20) ? Duration.ZERO : ofMillis(500);
        cluster.schedule(calm, faults::start);
        cluster.schedule(calm, ambush::start);
        cluster.runFor(settings.stormLength());

        workload.stop();
        boolean commuted = commuting.stop();
        steering.stop();
        activities.stop();
        ambush.end();
        mischief.end();
        faults.end();
        Finale finale = new Finale(checked, roster, groups);
        if (activities.areIdle() && isFounded(groups) && dice.percent(40)) loseSome(roster, finale);
        activities.conclude(finale);
        if (commuted) commuting.readEverywhere();
    }

    /** In calm, since groups that were made before the hosts had joined would all lie on the founders. */
    private void foundWithHosts(Roster roster) {
        cluster.startAll();
        for (SimulatedMember host : cluster.addHosts(settings.layout().hosts())) roster.add(host, Member.Role.HOST);
    }

    /** Founding needs every founder, so none may go for good before it has served. */
    private boolean isFounded(Groups groups) {
        return groups.names().stream().anyMatch(group -> checked.history(group).lastPosition() > 0);
    }

    /** As many as the layout promises to survive. A witness promises nothing while a group is degraded. */
    private void loseSome(Roster roster, Finale finale) {
        List<SimulatedMember> candidates = new ArrayList<>(roster.holders());
        int losses = roster.tolerated();
        if (roster.witness().isPresent() && candidates.size() % 2 == 0) {
            finale.demand("not settled:", roster::unsettled);
            candidates.add(roster.witness().get());
            losses++;
        }
        for (SimulatedMember lost : dice.some(losses, candidates)) {
            count("finale.member_lost");
            roster.forget(lost);
            if (dice.percent(50)) lost.crash();
            else cluster.isolate(lost.name());
        }
    }

    private void report(Violation violation) {
        checked.report(violation);
    }

    private void count(String what) {
        counts.merge(what, 1L, Long::sum);
    }
}
