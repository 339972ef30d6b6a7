package io.hedgerow.sim.scenario;

import static java.time.Duration.ofSeconds;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Tuning;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.rules.Meddler;
import io.hedgerow.sim.internal.rules.Referee;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Scripts in which the referee checks every quorum, and the words that those about quorums share. */
final class Refereed {
    private static final Meddler HANDS_OFF = new Meddler() {
        @Override
        public Tuning retune(Tuning given) {
            return given;
        }

        @Override
        public boolean loses(String sender, String kind) {
            return false;
        }

        @Override
        public List<Integer> stragglers(int available, int steps) {
            return List.of();
        }
    };

    private Refereed() {}

    static Script script(GroupOptions options, Consumer<ClusterBuilder> settings) {
        AtomicReference<CheckedCluster> watched = new AtomicReference<>();
        Referee referee = new Referee(violation -> watched.get().report(violation));
        return new Script(
                options,
                builder -> settings.accept(builder.eachComputer(computer -> referee.watch(computer, HANDS_OFF))),
                watched::set);
    }

    /** The voters a and b, and the witness w. */
    static Script twoSites(Protocol protocol) {
        return twoSites(Script.ledger(protocol));
    }

    static Script twoSites(GroupOptions options) {
        Script script = script(options, builder -> builder.members("a", "b").witness("w"));
        awaitWhole(script);
        return script;
    }

    /** Runs until all that are running have settled at one instant, so that no group is degraded. */
    static void awaitWhole(Script script) {
        script.runFor(ofSeconds(1));
        script.cluster.runUntil(
                () -> script.cluster.members().stream().allMatch(member -> !member.isRunning() || member.isSettled()));
    }

    /** Whether a call is still without a result when any failover would long have been over. */
    static boolean staysOpen(Script script, CompletableFuture<?> call) {
        script.runFor(ofSeconds(4));
        return !call.isDone() || call.isCompletedExceptionally();
    }
}
