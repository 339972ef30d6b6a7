package io.hedgerow.api;

import java.time.Duration;
import java.util.List;
import java.util.Set;

/** What a new group consists of. Immutable. */
public final class GroupOptions {
    private static final int MAX_MACHINES = 100;
    private static final int MAX_COMMIT_QUORUM = 33;
    private static final int MAX_ZONE_LENGTH = 255;
    private static final Duration MIN_LEASE = Duration.ofMillis(200);
    private static final Duration MAX_LEASE = Duration.ofHours(1);

    private record Layout(int replicas, String home, int commitQuorum) {
        static final Layout USUAL = new Layout(0, "", 0);
    }

    private final List<String> machines;
    private final Protocol protocol;
    private final Duration masterLease;
    private final boolean leaseReads;
    private final boolean outOfOrderCommit;
    private final Layout layout;

    private GroupOptions(
            List<String> machines,
            Protocol protocol,
            Duration masterLease,
            boolean leaseReads,
            boolean outOfOrderCommit,
            Layout layout) {
        if (leaseReads && outOfOrderCommit) {
            throw new IllegalArgumentException("a group cannot have both lease reads and out-of-order commit,"
                    + " since its master must have a command in order before anybody is answered");
        }
        if (layout.commitQuorum != 0) checkCommitQuorum(layout, protocol);
        this.machines = machines;
        this.protocol = protocol;
        this.masterLease = masterLease;
        this.leaseReads = leaseReads;
        this.outOfOrderCommit = outOfOrderCommit;
        this.layout = layout;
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
        return new GroupOptions(names, Protocol.QUEPAXA, Duration.ZERO, false, false, Layout.USUAL);
    }

    /** The protocol that the group starts with. */
    public GroupOptions withProtocol(Protocol first) {
        return new GroupOptions(machines, first, masterLease, leaseReads, outOfOrderCommit, layout);
    }

    /** Has the group elect a {@link Master}. If it dies there is none until its lease, of 200 ms to 1 h, runs out. */
    public GroupOptions withMaster(Duration lease) {
        if (lease.compareTo(MIN_LEASE) < 0 || lease.compareTo(MAX_LEASE) > 0) {
            throw new IllegalArgumentException("a master's lease must last from 200 ms to 1 h, not " + lease);
        }
        return new GroupOptions(machines, protocol, lease, leaseReads, outOfOrderCommit, layout);
    }

    /**
     * Has a master, which answers {@link Consistency#LEASE} queries alone. The price is that no member applies a
     * command before the master has it, so writes pause for up to one lease when the master dies.
     */
    public GroupOptions withLeaseReads(Duration lease) {
        return new GroupOptions(machines, protocol, withMaster(lease).masterLease, true, outOfOrderCommit, layout);
    }

    /**
     * Lets a member apply and answer its own commands once they are decided, ahead of earlier ones that are still open,
     * if the state machine {@linkplain StateMachine#conflicts declares} that they commute. With {@link Protocol#MENCIUS}
     * that saves up to a round trip when several members write at once. With {@link Protocol#EPAXOS} every member commits
     * such commands in one round trip, and a linearizable query costs as much as a write that conflicts with all.
     *
     * <p>Such a command's result has no position. Queries and snapshots on that member, stale ones too, wait until the
     * commands that it passed are settled. The group's machines must not {@linkplain StateMachine#durablePosition keep
     * their own disk}, and it cannot have lease reads. A remote {@link Client}'s commands always keep their place.
     */
    public GroupOptions withOutOfOrderCommit() {
        return new GroupOptions(machines, protocol, masterLease, leaseReads, true, layout);
    }

    /**
     * Makes it a <i>placed</i> group: it has 3 or 5 replicas, on voters and {@linkplain Member.Role#HOST hosts} that the
     * cluster chooses and spreads over zones. The cluster rebuilds a lost replica elsewhere, and moves replicas to even out
     * the members. Every member still takes every call.
     */
    public GroupOptions withReplicas(int count) {
        if (count != 3 && count != 5) {
            throw new IllegalArgumentException("a placed group has 3 or 5 replicas, not " + count
                    + ": fewer survive no failure, and an even number survives no more than the odd one below it");
        }
        return with(new Layout(count, layout.home, layout.commitQuorum));
    }

    /**
     * Keeps the group's votes in one zone, so that calls made there wait for no other. The zone's voters, of which there
     * must be three, are the group's only voters, and all other voters and learners are its learners. A
     * {@linkplain #withReplicas placed} group has all its replicas in the zone, and no copy elsewhere.
     *
     * <p><b>Losing the zone stops the group.</b> If its disks are gone, so is every write that no learner had received.
     */
    public GroupOptions withHome(String zone) {
        if (zone.isBlank()
                || zone.length() > MAX_ZONE_LENGTH
                || zone.codePoints().anyMatch(Character::isISOControl))
            throw new IllegalArgumentException("a zone must be 1 to " + MAX_ZONE_LENGTH + " printable characters");
        return with(new Layout(layout.replicas, zone, layout.commitQuorum));
    }

    /** Undoes {@link #withHome}. */
    public GroupOptions withoutHome() {
        return with(new Layout(layout.replicas, "", layout.commitQuorum));
    }

    /**
     * Lets this many voters decide a command, from 2 up to a majority. It is for QuePaxa, Multi-Paxos and Raft.
     *
     * <p><b>A write then has only that many copies, and the group survives one failure fewer than that,</b> since
     * replacing a leader takes correspondingly more voters.
     */
    public GroupOptions withCommitQuorum(int voters) {
        if (voters < 2 || voters > MAX_COMMIT_QUORUM) {
            throw new IllegalArgumentException("a commit quorum must be from 2 up to a majority of the voters, not "
                    + voters + (voters < 2 ? ": the loss of one disk would lose acknowledged writes" : ""));
        }
        return with(new Layout(layout.replicas, layout.home, voters));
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

    /** Zero if the group is on every voter and learner. */
    public int replicas() {
        return layout.replicas;
    }

    /** Empty if the group has no home. */
    public String home() {
        return layout.home;
    }

    /** Zero if a majority decides. */
    public int commitQuorum() {
        return layout.commitQuorum;
    }

    private GroupOptions with(Layout next) {
        return new GroupOptions(machines, protocol, masterLease, leaseReads, outOfOrderCommit, next);
    }

    private static void checkCommitQuorum(Layout layout, Protocol protocol) {
        if (protocol != Protocol.QUEPAXA && protocol != Protocol.MULTI_PAXOS && protocol != Protocol.RAFT) {
            throw new IllegalArgumentException("a commit quorum needs quepaxa, multi-paxos or raft, since " + protocol
                    + " is safe only with its own quorums");
        }
        if (layout.replicas != 0 && layout.commitQuorum > layout.replicas / 2 + 1) {
            throw new IllegalArgumentException("a commit quorum of " + layout.commitQuorum
                    + " is more than a majority of " + layout.replicas + " replicas");
        }
    }
}
