package io.hedgerow.lab.testbed;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.StateMachine;
import io.hedgerow.lab.local.LocalCluster;
import io.hedgerow.lab.report.ProtocolNames;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A group to put on a {@link Testbed}, with one member at each site. What is not named here keeps its default.
 *
 * @param patience QuePaxa's hedging delay, or another protocol's timeout; empty for the default
 * @param conflictShare the share of commands that write one and the same key, in a group that declares its conflicts and
 *     commits out of order; empty for an ordinary group
 */
public record Setup(
        RoundTrips sites,
        Protocol protocol,
        boolean agreeOnIds,
        Optional<Duration> patience,
        OptionalDouble conflictShare,
        Layout layout) {

    public static Setup of(RoundTrips sites, Protocol protocol) {
        return new Setup(sites, protocol, true, Optional.empty(), OptionalDouble.empty(), Layout.PLAIN);
    }

    public Setup withoutIds() {
        return new Setup(sites, protocol, false, patience, conflictShare, layout);
    }

    public Setup withPatience(Duration wait) {
        return new Setup(sites, protocol, agreeOnIds, Optional.of(wait), conflictShare, layout);
    }

    public Setup withConflicts(double share) {
        return new Setup(sites, protocol, agreeOnIds, patience, OptionalDouble.of(share), layout);
    }

    /** Adds members at the first site until it has this many, and makes it the group's home. */
    public Setup withHome(int voters) {
        Layout home = new Layout(voters, layout.commitQuorum());
        return new Setup(Sites.withLanAtFirst(sites, voters), protocol, agreeOnIds, patience, conflictShare, home);
    }

    public Setup withCommitQuorum(int voters) {
        Layout flexible = new Layout(layout.homeVoters(), voters);
        return new Setup(sites, protocol, agreeOnIds, patience, conflictShare, flexible);
    }

    /** What charts call it. */
    public String label() {
        String name = ProtocolNames.of(protocol);
        return agreeOnIds ? name : name + " without ids";
    }

    /** The other protocols name a member as leader too, but it only does the group's chores. */
    public boolean hasLeader() {
        return protocol == Protocol.QUEPAXA || protocol == Protocol.MULTI_PAXOS || protocol == Protocol.RAFT;
    }

    GroupOptions groupOptions() {
        GroupOptions options =
                layout.applyTo(GroupOptions.of(LocalCluster.MACHINE).withProtocol(protocol));
        return conflictShare.isPresent() ? options.withOutOfOrderCommit() : options;
    }

    Supplier<StateMachine> machine(Supplier<StateMachine> plain) {
        return conflictShare.isPresent() ? () -> new KeyedMachine(plain.get()) : plain;
    }

    /** Gives the patience, if any, to whichever setting the protocol reads. */
    void applyPatience(Consumer<Duration> hedgingDelay, Consumer<Duration> timeout) {
        patience.ifPresent(protocol == Protocol.QUEPAXA ? hedgingDelay : timeout);
    }
}
