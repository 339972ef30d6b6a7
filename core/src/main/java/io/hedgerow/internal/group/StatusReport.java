package io.hedgerow.internal.group;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.GroupStatus.State;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.base.DiskTrouble;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.storage.Journal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Describes a replica to its operator. Used on the loop. */
final class StatusReport {
    private StatusReport() {}

    static GroupStatus of(
            Replica replica, GroupOptions options, @Nullable DiskTrouble trouble, Journal journal, Trust trust) {
        Peers peers = replica.peers;
        History history = replica.history;
        Configuration configuration = history.configuration();
        Map<String, Long> lag = new TreeMap<>();
        for (long member : peers.reachable()) lag.put(peers.nameOf(member), replica.lagOf(member));
        State state = trouble == null ? state(replica, journal) : stateIn(trouble);
        long witness = configuration.voters().witness();
        return new GroupStatus(
                replica.definition.name(),
                configuration.protocol(),
                state,
                trouble == null ? detail(replica, state, journal, trust) : String.valueOf(replica.whyNotServing()),
                peers.nameOf(replica.role.leader()),
                configuration.version(),
                configuration.voters().all().stream().map(peers::nameOf).toList(),
                configuration.learners().stream().map(peers::nameOf).toList(),
                history.position(),
                replica.applier.position(),
                replica.log.index.firstPosition(history.position()),
                replica.snapshots.position(),
                history.checksumAtPosition(),
                Collections.unmodifiableMap(lag),
                peers.nameOf(peers.self()),
                options.replicas(),
                options.home(),
                witness == Host.NOBODY ? "" : peers.nameOf(witness),
                witness != Host.NOBODY && !configuration.voters().hasActiveWitness());
    }

    private static State stateIn(DiskTrouble trouble) {
        return trouble.kind() == DiskTrouble.Kind.NO_ROOM ? State.DISK_FULL : State.REPAIRING;
    }

    private static State state(Replica replica, Journal journal) {
        if (replica.whyNotServing() != null) return State.HALTED;
        boolean damaged = replica.right.mayHaveForgotten()
                || (replica.replay.hasLoadedSnapshot() && replica.catchUp.isStuckAtDamage());
        if (damaged) return State.REPAIRING;
        if (!journal.obstacle().isEmpty()) return State.DISK_FULL;
        if (replica.role.core() == null || !replica.catchUp.describe().isEmpty()) return State.CATCHING_UP;
        if (!replica.grants.reachesQuorum()) return State.NO_MAJORITY;
        return replica.grants.isShortOfVoters() ? State.DEGRADED : State.SERVING;
    }

    private static List<String> unreachable(Replica replica) {
        return replica.configuration().voters().all().stream()
                .filter(voter -> !replica.peers.reachable(voter))
                .map(replica.peers::nameOf)
                .toList();
    }

    private static String repair(Replica replica, Trust trust) {
        if (replica.right.isDoubted()) return trust.reason();
        return "needs healthy members to mend " + replica.log.damage();
    }

    private static String detail(Replica replica, State state, Journal journal, Trust trust) {
        return switch (state) {
            case SERVING -> "";
            case DEGRADED -> replica.grants.describe();
            case NO_MAJORITY -> replica.grants.describeLack() + "; it lacks " + unreachable(replica);
            case DISK_FULL -> journal.obstacle();
            case HALTED -> String.valueOf(replica.whyNotServing());
            case CATCHING_UP -> replica.catchUp.describe();
            case REPAIRING -> (repair(replica, trust) + " " + replica.catchUp.describe()).strip();
        };
    }
}
