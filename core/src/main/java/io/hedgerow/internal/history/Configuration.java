package io.hedgerow.internal.history;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.ProtocolNumbers;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.stream.Stream;

/**
 * Who takes part in a group, and by which protocol.
 *
 * @param epoch grows with each seal, which ends one core and begins another
 * @param version grows with every change; a change must name the version that it replaces
 * @param plan the version of the {@link Plan} last followed, so that a member with an older one cannot undo it
 * @param unconfirmed whether the group has a witness and has not changed since its seal. One half of the voters may have
 *     decided that seal alone, so the other half is not yet known to hold the history.
 */
public record Configuration(
        long epoch,
        long version,
        Protocol protocol,
        Voters voters,
        List<Long> learners,
        long plan,
        boolean unconfirmed) {
    public Configuration(long epoch, long version, Protocol protocol, Voters voters, List<Long> learners, long plan) {
        this(epoch, version, protocol, voters, learners, plan, false);
    }

    public static Configuration first(GroupOptions options, Plan plan) {
        return first(options.protocol(), options.commitQuorum(), plan);
    }

    /** With majorities for quorums. */
    public static Configuration first(Protocol protocol, Plan plan) {
        return first(protocol, 0, plan);
    }

    private static Configuration first(Protocol protocol, int commitQuorum, Plan plan) {
        Voters voters = votersFor(protocol, plan.voters(), plan.witness(), commitQuorum);
        return new Configuration(1, 1, protocol, voters, plan.learners(), plan.version());
    }

    public static Configuration read(Decoder in) {
        long epoch = in.varint();
        long version = in.varint();
        Protocol protocol = ProtocolNumbers.read(in);
        Voters voters = Voters.read(in);
        return new Configuration(
                epoch, version, protocol, voters, in.ids(), in.varint(), voters.witness() != Host.NOBODY && in.bool());
    }

    public void write(Encoder out) {
        voters.write(out.varint(epoch).varint(version).u8(ProtocolNumbers.of(protocol)));
        out.ids(learners).varint(plan);
        if (voters.witness() != Host.NOBODY) out.bool(unconfirmed);
    }

    /** Whether the member has a replica. */
    public boolean includes(long member) {
        return voters.contains(member) || learners.contains(member);
    }

    /** Whether the member has a replica, or is the witness. */
    public boolean names(long member) {
        return includes(member) || (member != Host.NOBODY && member == voters.witness());
    }

    /** The witness that this group should name under a plan, which is none if it could not use one. */
    public long witnessUnder(Plan wanted) {
        return takesWitness(protocol, voters.commitQuorum()) ? wanted.witness() : Host.NOBODY;
    }

    /** The next epoch. Voters that drop out stay as learners, until a decision of the new ones shows that they can. */
    public Configuration sealed(Protocol nextProtocol, List<Long> nextVoters) {
        return sealed(nextProtocol, nextVoters, voters.witness());
    }

    /** The same with another witness, or none. Only a seal may change it, since each epoch has one witness's grant. */
    public Configuration sealed(Protocol nextProtocol, List<Long> nextVoters, long nextWitness) {
        Voters next = votersFor(nextProtocol, nextVoters, nextWitness, voters.commitQuorum());
        return new Configuration(
                epoch + 1, version + 1, nextProtocol, next, othersThan(next), plan, next.hasActiveWitness());
    }

    /** The same epoch, after its protocol has changed the voters in its own way. */
    Configuration withVoters(Voters next) {
        return new Configuration(epoch, version + 1, protocol, next, othersThan(next), plan);
    }

    public Configuration withLearners(List<Long> next, long nextPlan) {
        return new Configuration(epoch, version + 1, protocol, voters, next, nextPlan);
    }

    /** The same members. Deciding this shows that a quorum of the epoch holds the seal. */
    public Configuration confirmed() {
        return withLearners(learners, plan);
    }

    /** EPaxos counts votes in finer ways than by asking whether a set is a quorum. */
    public static boolean admitsWitness(Protocol protocol) {
        return protocol != Protocol.EPAXOS;
    }

    private static Voters votersFor(Protocol protocol, List<Long> members, long witness, int commitQuorum) {
        long named = takesWitness(protocol, commitQuorum) ? witness : Host.NOBODY;
        return new Voters(List.copyOf(members), List.of(), named, commitQuorum);
    }

    /** A granted half need not meet a commit quorum. Users are refused such a mix, but two changes can race. */
    private static boolean takesWitness(Protocol protocol, int commitQuorum) {
        return commitQuorum == 0 && admitsWitness(protocol);
    }

    private List<Long> othersThan(Voters next) {
        return Stream.concat(voters.all().stream(), learners.stream())
                .filter(member -> !next.contains(member))
                .toList();
    }
}
