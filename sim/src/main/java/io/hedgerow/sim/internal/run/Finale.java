package io.hedgerow.sim.internal.run;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Ledger;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.operator.Operator;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** What is demanded once the faults are over. */
final class Finale {
    /** Service must be back this soon after it has become possible. */
    private static final Duration RECOVERY = ofSeconds(10);

    private static final Duration OPERATOR_PATIENCE = ofSeconds(40);
    private static final Duration LOOK_EVERY = ofMillis(50);

    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final Roster roster;
    private final Groups groups;

    /** One member's last command and read in one group, tried until both succeed. */
    private final class Probe {
        final SimulatedMember member;
        final String group;
        CompletableFuture<Result> attempt = CompletableFuture.failedFuture(new IllegalStateException("not opened"));
        Optional<Group> handle = Optional.empty();

        Probe(SimulatedMember member, String group) {
            this.member = member;
            this.group = group;
        }

        boolean hasSucceeded() {
            Optional<Group> current = groups.handle(member, group);
            if (current.isPresent() && (attempt.isCompletedExceptionally() || !current.equals(handle))) {
                Group open = current.get();
                handle = current;
                attempt = checked.submit(member, open, 0)
                        .thenCompose(written -> checked.query(member, open, Consistency.LINEARIZABLE));
            }
            return attempt.isDone() && !attempt.isCompletedExceptionally();
        }

        boolean hasConverged() {
            if (groups.isPlaced(group) || roster.isHost(member)) {
                return checked.heldLedger(member, group)
                        .filter(ledger ->
                                ledger.position() != checked.history(group).lastPosition())
                        .isEmpty();
            }
            return member.stateMachine(group, Ledger.class).position()
                    == checked.history(group).lastPosition();
        }

        boolean isMaster() {
            return handle.isPresent() && handle.get().master().isMine();
        }

        @Override
        public String toString() {
            return group + " on " + member;
        }
    }

    Finale(CheckedCluster checked, Roster roster, Groups groups) {
        this.checked = checked;
        this.cluster = checked.cluster();
        this.roster = roster;
        this.groups = groups;
    }

    void awaitOperator(Operator operator) {
        demand(
                OPERATOR_PATIENCE,
                "the operator still waits for",
                () -> operator.unfinished().stream().toList());
    }

    /** Every member that is left must write and read in every group, and then all must come to the same position. */
    void demandProgress() {
        List<Probe> probes = new ArrayList<>();
        for (SimulatedMember member : roster.members()) {
            for (String group : groups.names()) probes.add(new Probe(member, group));
        }
        demand(
                RECOVERY,
                "no service in",
                () -> probes.stream().filter(probe -> !probe.hasSucceeded()).toList());
        demand(
                RECOVERY,
                "no master in",
                () -> groups.names().stream()
                        .filter(groups::hasMaster)
                        .filter(group ->
                                probes.stream().noneMatch(probe -> probe.group.equals(group) && probe.isMaster()))
                        .toList());
        demand(
                RECOVERY,
                "still behind:",
                () -> probes.stream().filter(probe -> !probe.hasConverged()).toList());
        awaitCalls();
    }

    /** Each of the calls must succeed, if it is made often enough. */
    void demandSuccess(String complaint, List<Retried> calls) {
        demand(
                RECOVERY,
                complaint,
                () -> calls.stream().filter(call -> !call.hasSucceeded()).toList());
    }

    /** Nothing may be lacking for long. */
    void demand(String complaint, Supplier<List<?>> lacking) {
        demand(RECOVERY, complaint, lacking);
    }

    void awaitCalls() {
        while (!checked.allCallsEnded()) cluster.runFor(LOOK_EVERY); // a call past its deadline ends the run
        cluster.runFor(Duration.ZERO);
    }

    private void demand(Duration within, String complaint, Supplier<List<?>> lacking) {
        long deadline = cluster.nanoTime() + within.toNanos();
        for (List<?> left = lacking.get(); !left.isEmpty(); left = lacking.get()) {
            if (cluster.nanoTime() >= deadline) {
                if (cluster.tracing()) traceStatus();
                String what = "after " + within.toSeconds() + " s of calm, " + complaint + " " + left;
                throw new Violation(Violation.Promise.PROGRESS, what);
            }
            cluster.runFor(LOOK_EVERY);
        }
    }

    private void traceStatus() {
        for (SimulatedMember member : roster.running()) {
            cluster.note(member.name(), "knows " + member.node().cluster().members());
            for (String name : groups.names()) {
                groups.handle(member, name)
                        .ifPresent(group ->
                                group.status().thenAccept(status -> cluster.note(member.name(), status.toString())));
            }
        }
        cluster.runFor(LOOK_EVERY);
    }
}
