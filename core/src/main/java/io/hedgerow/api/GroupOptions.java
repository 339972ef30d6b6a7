package io.hedgerow.api;

import java.time.Duration;
import java.util.List;
import java.util.Set;

/** What a new group consists of. Immutable. */
public final class GroupOptions {
    private static final int MAX_MACHINES = 100;
    private static final Duration MIN_LEASE = Duration.ofMillis(200);
    private static final Duration MAX_LEASE = Duration.ofHours(1);

    private final List<String> machines;
    private final Protocol protocol;
    private final Duration masterLease;
    private final boolean leaseReads;
    private final boolean outOfOrderCommit;

    private GroupOptions(
            List<String> machines,
            Protocol protocol,
            Duration masterLease,
            boolean leaseReads,
            boolean outOfOrderCommit) {
        if (leaseReads && outOfOrderCommit) {
            throw new IllegalArgumentException("a group cannot have both lease reads and out-of-order commit,"
                    + " since its master must have a command in order before anybody is answered");
        }
        this.machines = machines;
        this.protocol = protocol;
        this.masterLease = masterLease;
        this.leaseReads = leaseReads;
        this.outOfOrderCommit = outOfOrderCommit;
    }

    /**
     * A QuePaxa group with no master. Its state machines share one order of commands and are snapshotted together.
     *
     * @param machines up to 100 distinct names under which every node has registered a state machine
     */
    public static GroupOptions of(String... machines) {
        List<String> names = List.of(machines);
        if (names.isEmpty() || names.size() > MAX_MACHINES || Set.copyOf(names).size() != names.size()) {
            throw new IllegalArgumentException("a group needs 1 to " + MAX_MACHINES + " distinct machines: " + names);
        }
        return new GroupOptions(names, Protocol.QUEPAXA, Duration.ZERO, false, false);
    }

    /** The protocol that the group starts with. */
    public GroupOptions withProtocol(Protocol first) {
        return new GroupOptions(machines, first, masterLease, leaseReads, outOfOrderCommit);
    }

    /** Has the group elect a {@link Master}. If it dies there is none until its lease, of 200 ms to 1 h, runs out. */
    public GroupOptions withMaster(Duration lease) {
        if (lease.compareTo(MIN_LEASE) < 0 || lease.compareTo(MAX_LEASE) > 0) {
            throw new IllegalArgumentException("a master's lease must last from 200 ms to 1 h, not " + lease);
        }
        return new GroupOptions(machines, protocol, lease, leaseReads, outOfOrderCommit);
    }

    /**
     * Has a master, which answers {@link Consistency#LEASE} queries alone. The price is that no member applies a
     * command before the master has it, so writes pause for up to one lease when the master dies.
     */
    public GroupOptions withLeaseReads(Duration lease) {
        return new GroupOptions(machines, protocol, withMaster(lease).masterLease, true, outOfOrderCommit);
    }

    /**
     * Lets a member apply and answer its own commands once they are decided, ahead of earlier ones that are still open,
     * if the state machine {@linkplain StateMachine#conflicts declares} that they commute. With {@link Protocol#MENCIUS}
     * that saves up to a round trip when several members write at once.
     *
     * <p>Such a command's result has no position. Queries and snapshots on that member, stale ones too, wait until the
     * commands that it passed are settled. The group's machines must not {@linkplain StateMachine#durablePosition keep
     * their own disk}, and it cannot have lease reads. A remote {@link Client}'s commands always keep their place.
     */
    public GroupOptions withOutOfOrderCommit() {
        return new GroupOptions(machines, protocol, masterLease, leaseReads, true);
    }

    public List<String> machines() {
        return machines;
    }

    public Protocol protocol() {
        return protocol;
    }

    /** Zero if the group has no master. */
    public Duration masterLease() {
        return masterLease;
    }

    public boolean leaseReads() {
        return leaseReads;
    }

    public boolean outOfOrderCommit() {
        return outOfOrderCommit;
    }
}
