package io.hedgerow.sim.internal.run;

import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.rules.Moment;
import io.hedgerow.sim.internal.rules.Referee;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Roster;
import io.hedgerow.sim.internal.run.setup.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Faults that wait for their moment. A rule matters for a few microseconds of each decision, which faults at random times
 * all but never hit. Each run takes a few aims and a few kinds of blow, and may strike several times in a row, since it
 * takes two or three leaders that fail half-way to set one vote against another.
 */
final class Ambush {
    /** When to strike. */
    enum Aim {
        BEFORE_SYNC,
        AFTER_ANSWER,
        AFTER_DECISION,
        NEW_LEADER,
        NEW_EPOCH,
        SNAPSHOT,
        CORE_START,
        RARE_EVENT
    }

    private static final Map<String, Aim> EVENTS = Map.ofEntries(
            Map.entry("raft.elected", Aim.NEW_LEADER),
            Map.entry("paxos.elected", Aim.NEW_LEADER),
            Map.entry("quepaxa.takeover", Aim.NEW_LEADER),
            Map.entry("quepaxa.handover", Aim.NEW_LEADER),
            Map.entry("quepaxa.hedge", Aim.NEW_LEADER),
            Map.entry("mencius.revoked", Aim.NEW_LEADER),
            Map.entry("mencius.revoked_own", Aim.NEW_LEADER),
            Map.entry("epaxos.recovery", Aim.NEW_LEADER),
            Map.entry("epaxos.validated", Aim.NEW_LEADER),
            Map.entry("epoch.sealed", Aim.NEW_EPOCH),
            Map.entry("raft.joint_entered", Aim.NEW_EPOCH),
            Map.entry("catch_up.snapshot", Aim.SNAPSHOT),
            Map.entry("snapshot.taken", Aim.SNAPSHOT),
            Map.entry("log.trimmed", Aim.SNAPSHOT));

    private static final Duration LOOK_FOR_DOWNLOADS = Duration.ofMillis(7);

    private final SimulatedCluster cluster;
    private final Roster roster;
    private final Workload workload;
    private final Steering steering;
    private final Consumer<String> count;
    private final Dice dice;
    private final Blows blows;
    private final long latencyMicros;
    private final List<Aim> aims;
    private final int againPercent;
    private final long longestPauseMillis;
    private final Set<Aim> armed = EnumSet.noneOf(Aim.class);
    private final Map<String, Integer> sightings = new HashMap<>();
    private @Nullable String lastDecider;
    private long strikesLeft;
    private boolean over;

    Ambush(
            SimulatedCluster cluster,
            Referee referee,
            Roster roster,
            Workload workload,
            Steering steering,
            Blows blows,
            Settings settings,
            Consumer<String> count) {
        this.cluster = cluster;
        this.roster = roster;
        this.workload = workload;
        this.steering = steering;
        this.count = count;
        dice = new Dice(cluster.random("ambush"));
        this.blows = blows;
        latencyMicros = settings.latency().toNanos() / 1000;
        aims = new ArrayList<>(dice.percent(15) ? List.of() : dice.someFew(List.of(Aim.values())));
        if (settings.duels() && !aims.contains(Aim.NEW_LEADER)) aims.add(Aim.NEW_LEADER);
        againPercent = dice.pick(List.of(0, 50, 80));
        strikesLeft = settings.duels() ? dice.scale(8, 24) : dice.scale(2, 12);
        longestPauseMillis = settings.duels() ? 700 : 2_000L * aims.size();
        referee.onMoment(this::onMoment);
        cluster.onEvent(this::onEvent);
    }

    void start() {
        for (Aim aim : aims) armLater(aim);
        if (aims.contains(Aim.SNAPSHOT)) lookForDownloads();
    }

    void end() {
        over = true;
        armed.clear();
        blows.end();
    }

    private void armLater(Aim aim) {
        Duration pause = dice.millis(100, aim == Aim.NEW_LEADER ? longestPauseMillis : 2_000L * aims.size());
        cluster.schedule(pause, () -> {
            if (over || strikesLeft == 0) return;
            armed.add(aim);
            provoke(aim);
            armLater(aim);
        });
    }

    /** Brings the moment about, where waiting for it would take most of a run. */
    private void provoke(Aim aim) {
        workload.burst();
        switch (aim) {
            case NEW_LEADER -> {
                if (lastDecider == null || dice.percent(30)) steering.transferNow();
                else strike(cluster.member(lastDecider));
            }
            case NEW_EPOCH -> steering.switchNow();
            case SNAPSHOT -> steering.snapshotNow();
            default -> {}
        }
    }

    private void onMoment(String computer, Moment moment) {
        if (moment == Moment.DECIDED) lastDecider = computer;
        Aim aim = switch (moment) {
            case CORE_STARTED -> Aim.CORE_START;
            case HEADER_STORED, VOTE_STORED -> Aim.BEFORE_SYNC;
            case ANSWERED -> Aim.AFTER_ANSWER;
            case DECIDED -> Aim.AFTER_DECISION;
        };
        // Not always the first of a burst, which would always be the proposer's own.
        if (armed.contains(aim) && (moment == Moment.HEADER_STORED || dice.percent(25))) {
            spring(aim, cluster.member(computer));
        }
    }

    private void onEvent(SimulatedMember member, String event) {
        int seen = sightings.merge(event, 1, Integer::sum);
        if (armed.isEmpty()) return;
        Aim aim = EVENTS.get(event);
        if (aim != null && armed.contains(aim)) spring(aim, member);
        else if (armed.contains(Aim.RARE_EVENT) && seen < 100 && dice.between(0, seen * seen) <= 1) {
            spring(Aim.RARE_EVENT, member);
        }
    }

    private void lookForDownloads() {
        if (over || strikesLeft == 0) return;
        for (SimulatedMember member : armed.contains(Aim.SNAPSHOT) ? roster.running() : List.<SimulatedMember>of()) {
            boolean fetching = member.disk().files().stream().anyMatch(file -> file.endsWith("fetching.part"));
            if (fetching && armed.contains(Aim.SNAPSHOT)) spring(Aim.SNAPSHOT, member);
        }
        cluster.schedule(LOOK_FOR_DOWNLOADS, this::lookForDownloads);
    }

    private void spring(Aim aim, SimulatedMember victim) {
        if (strikesLeft == 0 || !roster.processes().contains(victim)) return;
        armed.remove(aim);
        count.accept("aim." + aim.name().toLowerCase(Locale.ROOT));
        Duration delay = dice.percent(50) ? Duration.ZERO : dice.micros(1, 200 + 4 * latencyMicros);
        cluster.schedule(delay, () -> {
            strike(victim);
            if (!over && dice.percent(againPercent)) armed.add(aim);
        });
    }

    private void strike(SimulatedMember victim) {
        if (over || strikesLeft == 0 || !roster.processes().contains(victim)) return;
        strikesLeft--;
        blows.strike(victim);
    }
}
