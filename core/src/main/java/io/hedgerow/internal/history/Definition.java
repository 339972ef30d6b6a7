package io.hedgerow.internal.history;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.consensus.ProtocolNumbers;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.internal.wire.MalformedException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the directory knows of a group.
 *
 * @param id never used again, even after the group is deleted; the directory's own is 0
 * @param options those with which it was created, but with its present home
 * @param skips the positions of commands that an operator has ruled out
 * @param assignment means nothing in another cluster, so {@link #write} leaves it out
 */
public record Definition(
        long id, String name, GroupOptions options, Configuration first, List<Long> skips, Assignment assignment) {
    public static final long DIRECTORY = 0;

    private static final int OUT_OF_ORDER = 1;

    /** Replicas, home and commit quorum follow the other options. Only format level 2 has this flag. */
    private static final int LAYOUT = 2;

    /** A group that is on its first plan. */
    public Definition(long id, String name, GroupOptions options, Configuration first, List<Long> skips) {
        this(
                id,
                name,
                options,
                first,
                skips,
                options.replicas() == 0
                        ? Assignment.NONE
                        : Assignment.first(first.voters().members()));
    }

    public static Definition read(Decoder in) {
        return new Definition(in.varint(), in.string(), readOptions(in), Configuration.read(in), in.ids());
    }

    public static GroupOptions readOptions(Decoder in) {
        try {
            GroupOptions options = GroupOptions.of(in.list(Decoder::string).toArray(String[]::new))
                    .withProtocol(ProtocolNumbers.read(in));
            int flags = in.u8();
            if ((flags & OUT_OF_ORDER) != 0) options = options.withOutOfOrderCommit();
            Duration lease = Duration.ofNanos(in.varint());
            if (in.bool()) options = options.withLeaseReads(lease);
            else if (!lease.isZero()) options = options.withMaster(lease);
            return (flags & LAYOUT) == 0 ? options : withLayout(options, in.u8(), in.string(), in.u8());
        } catch (IllegalArgumentException impossible) {
            throw new MalformedException(String.valueOf(impossible.getMessage()));
        }
    }

    public static void writeOptions(GroupOptions options, Encoder out) {
        boolean layout = options.replicas() != 0 || !options.home().isEmpty() || options.commitQuorum() != 0;
        writeOptions(options, layout ? LAYOUT : 0, out);
        if (layout) out.u8(options.replicas()).string(options.home()).u8(options.commitQuorum());
    }

    /** Leaves out replicas, home and commit quorum, for a reader that knows only format level 1. */
    public static void writeFirstLevelOptions(GroupOptions options, Encoder out) {
        writeOptions(options, 0, out);
    }

    /** What in these options needs format level 2, or nothing. */
    public static String secondLevelFeature(GroupOptions options) {
        if (options.replicas() != 0) return "a placed group";
        if (!options.home().isEmpty()) return "a home zone";
        if (options.commitQuorum() != 0) return "a commit quorum";
        return options.protocol().compareTo(Protocol.MENCIUS) > 0 ? "the protocol " + options.protocol() : "";
    }

    public void write(Encoder out) {
        writeOptions(options, out.varint(id).string(name));
        first.write(out);
        out.ids(skips);
    }

    /** Tells this group from every other, in any cluster: storage ids are random, and a cluster uses an id once. */
    public long history() {
        return first.voters().members().get(0) + id;
    }

    public boolean isPlaced() {
        return options.replicas() != 0;
    }

    /** Whether it takes the cluster's witness, if there is one. */
    public boolean followsAllVoters() {
        return !isPlaced() && options.home().isEmpty();
    }

    /** The version of the plan that gave the member its present replica; 0 if it has never been without one. */
    public long joinedAt(long member) {
        return assignment.joinedAt(member);
    }

    /** Rejects a switch of protocol that the cluster's format level, or the group's quorums, cannot bear. */
    public void checkSwitch(Protocol next, int level, boolean hasWitness) {
        String refusal = "";
        try {
            String feature = secondLevelFeature(options.withProtocol(next));
            if (level < Levels.SECOND && !feature.isEmpty()) refusal = Levels.lacksSecond(feature);
        } catch (IllegalArgumentException unfit) {
            refusal = String.valueOf(unfit.getMessage());
        }
        if (hasWitness && !Configuration.admitsWitness(next)) refusal = next + " is not safe with a witness";
        if (!refusal.isEmpty())
            throw new RejectedException(Reason.CONFLICT, "group '" + name + "' cannot switch: " + refusal);
    }

    public Definition skipping(long position) {
        List<Long> more = Stream.concat(skips.stream(), Stream.of(position)).toList();
        return new Definition(id, name, options, first, more, assignment);
    }

    public Definition with(Assignment next) {
        return new Definition(id, name, options, first, skips, next);
    }

    public Definition with(GroupOptions next) {
        return new Definition(id, name, next, first, skips, assignment);
    }

    private static GroupOptions withLayout(GroupOptions plain, int replicas, String home, int commitQuorum) {
        GroupOptions options = replicas == 0 ? plain : plain.withReplicas(replicas);
        if (!home.isEmpty()) options = options.withHome(home);
        return commitQuorum == 0 ? options : options.withCommitQuorum(commitQuorum);
    }

    private static void writeOptions(GroupOptions options, int flags, Encoder out) {
        out.list(options.machines(), (machine, into) -> into.string(machine))
                .u8(ProtocolNumbers.of(options.protocol()))
                .u8(flags | (options.outOfOrderCommit() ? OUT_OF_ORDER : 0))
                .varint(options.masterLease().toNanos())
                .bool(options.leaseReads());
    }
}
