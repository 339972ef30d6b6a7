package io.hedgerow.internal.consensus;

import io.hedgerow.internal.quorum.Quorums;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/**
 * The members whose votes count, by storage id, in an order that all replicas share, and which sets of them are quorums.
 * By default those are the majorities. A witness or a commit quorum changes that, and then only a seal changes the voters.
 *
 * @param outgoing empty, except during a joint change, when a quorum needs a quorum of these as well
 * @param witness the member that may name one half of the voters as a quorum for an epoch, or {@link Host#NOBODY}
 * @param commitQuorum how many voters the usual path of a decision needs, if that may be below a majority; otherwise 0
 */
public record Voters(List<Long> members, List<Long> outgoing, long witness, int commitQuorum) {
    public Voters(List<Long> members, List<Long> outgoing) {
        this(members, outgoing, Host.NOBODY, 0);
    }

    public static Voters of(List<Long> members) {
        return new Voters(List.copyOf(members), List.of());
    }

    /** There is always a voter, so an empty list can introduce the longer form that the second format level adds. */
    public static Voters read(Decoder in) {
        List<Long> members = in.ids();
        if (!members.isEmpty()) return new Voters(members, in.ids());
        return new Voters(in.ids(), List.of(), in.i64(), in.u8());
    }

    public void write(Encoder out) {
        if (goByMajority() && !members.isEmpty()) out.ids(members).ids(outgoing);
        else out.ids(List.of()).ids(members).i64(witness).u8(commitQuorum);
    }

    public boolean isJoint() {
        return !outgoing.isEmpty();
    }

    /** Whether there is neither a witness nor a commit quorum. */
    public boolean goByMajority() {
        return witness == Host.NOBODY && commitQuorum == 0;
    }

    /** Whether a witness is named and has a use. An odd number of voters has no halves. */
    public boolean hasActiveWitness() {
        return witness != Host.NOBODY && members.size() % 2 == 0;
    }

    public boolean contains(long member) {
        return members.contains(member) || outgoing.contains(member);
    }

    /** Everyone who has a vote, each once. */
    public List<Long> all() {
        return isJoint()
                ? Stream.concat(members.stream(), outgoing.stream()).distinct().toList()
                : members;
    }

    /** Whether the voters that pass the test form a strict majority, whatever the quorums of the protocol are. */
    public boolean isQuorum(LongPredicate agrees) {
        return Quorums.isJointQuorum(members, outgoing, agrees);
    }

    /** Whether the voters that pass the test could carry on without the others, given the granted half or none. */
    public boolean canRecover(List<Long> half, LongPredicate present) {
        return goByMajority() ? isQuorum(present) : recoveryQuorums(half).isQuorum(present);
    }

    /** The same, counting on a grant that they might yet be given if none is known. */
    public boolean mightRecover(List<Long> half, LongPredicate present) {
        if (!hasActiveWitness() || !half.isEmpty()) return canRecover(half, present);
        return new Quorums(members, members.size() / 2, List.of()).isQuorum(present);
    }

    /** The sets that suffice for the usual path of a decision. */
    public Quorums commitQuorums(List<Long> half) {
        return new Quorums(members, commitSize(), half);
    }

    /**
     * The sets that find every decision, as an election or a read must. Each meets every commit quorum. They are never
     * below a majority, since they must meet each other too.
     */
    public Quorums recoveryQuorums(List<Long> half) {
        return new Quorums(members, Math.max(members.size() - commitSize() + 1, majority()), half);
    }

    /** The sets that meet each other, for steps of a protocol that neither use nor look for the usual path. */
    public Quorums majorities(List<Long> half) {
        return new Quorums(members, majority(), half);
    }

    private int commitSize() {
        return commitQuorum == 0 ? majority() : Math.min(commitQuorum, majority());
    }

    private int majority() {
        return Quorums.majorityOf(members.size());
    }
}
