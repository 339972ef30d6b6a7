package io.hedgerow.sim.internal.run;

import static java.time.Duration.ofSeconds;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.CommutingHistory;
import io.hedgerow.sim.internal.check.Registers;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Roster;
import io.hedgerow.sim.internal.run.setup.Settings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** The users of one more group, which commits out of order: several members write to it at nearly the same moment. */
final class CommutingWorkload {
    private static final String GROUP = "commuting";
    private static final int LAST_READ_TRIES = 3;

    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final CommutingHistory history;
    private final Roster roster;
    private final Settings settings;
    private final List<Protocol> protocols;

    /** Those that give the runtime the chance to commit out of order. */
    private final List<Protocol> able;

    private final Dice dice;
    private Protocol first = Protocol.MENCIUS;
    private boolean stopped;

    CommutingWorkload(
            CheckedCluster checked,
            CommutingHistory history,
            Roster roster,
            Settings settings,
            List<Protocol> protocols) {
        this.checked = checked;
        this.cluster = checked.cluster();
        this.history = history;
        this.roster = roster;
        this.settings = settings;
        this.protocols = protocols;
        able = settings.layout().usable(protocols).stream()
                .filter(protocol -> protocol == Protocol.MENCIUS || protocol == Protocol.EPAXOS)
                .toList();
        dice = new Dice(cluster.random("commuting"));
    }

    /** Only some runs have this group. More of EPaxos's do, since no other group reaches its fast path. */
    void start() {
        stopped = able.isEmpty() || !dice.percent(able.equals(List.of(Protocol.EPAXOS)) ? 60 : 30);
        if (stopped) return;
        first = dice.pick(able);
        burst();
    }

    /** Ends the load, and returns whether there was any. */
    boolean stop() {
        boolean ran = !stopped;
        stopped = true;
        return ran;
    }

    /** Every member must show all that was acknowledged. */
    void readEverywhere() {
        for (SimulatedMember member : callers()) {
            if (IntStream.range(0, LAST_READ_TRIES).noneMatch(attempt -> canRead(member))) {
                throw new Violation(Violation.Promise.PROGRESS, "no service in " + GROUP + " on " + member);
            }
        }
        cluster.runFor(Duration.ZERO);
    }

    /** A host's calls would travel in a session, whose own entries the history of this group does not allow for. */
    private List<SimulatedMember> callers() {
        return roster.members().stream()
                .filter(member -> !roster.isHost(member))
                .toList();
    }

    private boolean canRead(SimulatedMember member) {
        CompletableFuture<Result> read =
                open(member).thenCompose(group -> history.query(member, group, Consistency.LINEARIZABLE));
        return cluster.tryRunUntil(read::isDone, ofSeconds(10)) && !read.isCompletedExceptionally();
    }

    private void burst() {
        if (stopped) return;
        long spanMicros = 10 + 4 * settings.latency().toNanos() / 1000;
        for (int calls = dice.between(2, 10); calls > 0; calls--) {
            cluster.schedule(dice.micros(1, spanMicros), () -> call(dice.pick(callers())));
        }
        cluster.schedule(dice.millis(10, 400), this::burst);
    }

    private CompletableFuture<Group> open(SimulatedMember member) {
        GroupOptions options =
                GroupOptions.of(Registers.NAME).withProtocol(first).withOutOfOrderCommit();
        return member.node().createGroup(GROUP, options);
    }

    private void call(SimulatedMember member) {
        if (stopped || !member.isRunning() || member.isFrozen()) return;
        Node node = member.node();
        open(member).thenAccept(group -> {
            if (member.isRunning() && member.node() == node)
                checked.watch(member, "call on " + GROUP, call(member, group));
        });
    }

    private CompletableFuture<?> call(SimulatedMember member, Group group) {
        int kind = dice.between(0, 99);
        if (kind < 10) return history.query(member, group, Consistency.LINEARIZABLE);
        if (kind < 20) return history.query(member, group, Consistency.STALE);
        if (kind < 25) return group.snapshot();
        if (kind < 27) return group.switchProtocol(dice.pick(dice.percent(60) ? able : protocols));
        return history.submit(member, group, dice.between(Registers.ALL_REGISTERS, Registers.COUNT - 1));
    }
}
