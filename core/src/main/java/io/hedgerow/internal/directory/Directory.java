package io.hedgerow.internal.directory;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.identity.Roster;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.quorum.Quorums;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The state machine of the built-in group that holds the members, their addresses and the groups. It belongs to that
 * group's apply thread.
 */
public final class Directory implements StateMachine {
    static final String NAME = "(directory)";

    private static final int MAX_GROUPS = 100_000;
    private static final long ID_MIX = 0x9E3779B97F4A7C15L;
    private static final List<Reason> REFUSALS = List.of(Reason.NOT_FOUND, Reason.CONFLICT);

    /** The commands, each followed by its fields. */
    public enum Op {
        /** Name and options. */
        CREATE_GROUP,
        /** Name. */
        DELETE_GROUP,
        /** A group's name and id, and a position. */
        SKIP,
        /** Name, address, role, and the name of the member that it replaces or nothing. */
        ADD,
        /** Name. */
        PROMOTE,
        /** Name. */
        REMOVE,
        /** Name and address. */
        MOVE,
        /** A newcomer's name, address and storage id; the id that holds its seat, if any; and the voter that says so. */
        VOUCH,
        /** A storage id that no group includes any more. */
        FORGET,
        /** A format level, and the version of the membership in which every member has pinned it. */
        RAISE;

        /** The order that numbers them in the log. */
        private static final List<Op> ALL = List.of(values());

        public Encoder begin() {
            return new Encoder().u8(ALL.indexOf(this));
        }
    }

    /** Told of each change, on the directory's apply thread. */
    public interface Listener {
        void membership(Membership membership);

        void level(int level);

        void defined(Definition group);

        void deleted(Definition group);

        /** All the groups that exist; any other with an id below {@code nextId} was deleted. */
        void restored(List<Definition> groups, long nextId);
    }

    /** The voters that hear a newcomer, and not the node that holds its seat. */
    private record Claim(long newcomer, List<Long> vouchers) {}

    private final Listener listener;
    private final long clusterId;
    private final Map<String, Definition> groups = new LinkedHashMap<>();
    private final Map<Long, Claim> claimsBySeat = new TreeMap<>();
    private final int newestLevel;
    private int level;
    private Membership membership;
    private long nextGroupId = Definition.DIRECTORY + 1;

    public Directory(Roster roster, int newestLevel, Listener listener) {
        this.newestLevel = newestLevel;
        level = roster.level();
        this.listener = listener;
        clusterId = roster.clusterId();
        membership = Membership.of(roster);
    }

    public static Definition definition(Roster roster) {
        Configuration first =
                Configuration.first(Protocol.QUEPAXA, Membership.of(roster).plan());
        return new Definition(Definition.DIRECTORY, NAME, GroupOptions.of(NAME), first, List.of());
    }

    /** The id of what a command made or found, or its refusal thrown. */
    public static long outcome(Result result) {
        Decoder in = new Decoder(result.reply());
        if (in.bool()) return in.i64();
        throw new RejectedException(in.choice(REFUSALS), in.string());
    }

    /** The snapshot of a directory with these members and groups. */
    public static Snapshot seed(int level, Membership membership, List<Definition> groups, long nextGroupId) {
        return image(level, membership, groups, nextGroupId, Map.of());
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        Membership before = membership;
        try {
            long id = execute(new Decoder(command), context.position());
            if (!membership.equals(before)) {
                before.checkSuccessor(membership);
                listener.membership(membership);
            }
            return new Encoder().bool(true).i64(id).toByteArray();
        } catch (RejectedException refusal) {
            return new Encoder()
                    .bool(false)
                    .u8(REFUSALS.indexOf(refusal.reason()))
                    .string(String.valueOf(refusal.getMessage()))
                    .toByteArray();
        }
    }

    @Override
    public byte[] query(ByteBuffer query) {
        throw new UnsupportedOperationException("the directory is read through its listener, after a barrier");
    }

    @Override
    public Snapshot snapshot() {
        // A group that was given a used id would take over the other's votes and snapshots on every member.
        for (Definition group : groups.values()) {
            if (group.id() >= nextGroupId)
                throw new InvariantViolation("a group's id would be given out again", group.id(), nextGroupId);
        }
        return image(level, membership, List.copyOf(groups.values()), nextGroupId, new TreeMap<>(claimsBySeat));
    }

    @Override
    public void restore(InputStream stream) throws IOException {
        Decoder in = new Decoder(stream.readAllBytes());
        enter(in.varint());
        membership = Membership.read(in);
        groups.clear();
        for (Definition group : in.list(Definition::read)) groups.put(group.name(), group);
        nextGroupId = in.varint();
        claimsBySeat.clear();
        for (int left = in.length(); left > 0; left--) claimsBySeat.put(in.i64(), new Claim(in.i64(), in.ids()));
        listener.membership(membership);
        listener.restored(List.copyOf(groups.values()), nextGroupId);
    }

    private static Snapshot image(
            int level, Membership membership, List<Definition> groups, long nextId, Map<Long, Claim> claims) {
        return stream -> {
            Encoder out = new Encoder().varint(level);
            membership.write(out);
            out.list(groups, Definition::write).varint(nextId).varint(claims.size());
            claims.forEach((seat, claim) -> out.i64(seat).i64(claim.newcomer).ids(claim.vouchers));
            stream.write(out.array(), 0, out.size());
        };
    }

    private long execute(Decoder in, long position) {
        switch (in.choice(Op.ALL)) {
            case CREATE_GROUP -> {
                return create(in.string(), Definition.readOptions(in));
            }
            case DELETE_GROUP -> {
                Definition deleted = groups.remove(in.string());
                if (deleted != null) listener.deleted(deleted);
            }
            case SKIP -> skip(in.string(), in.varint(), in.varint());
            case ADD -> {
                long id = (((clusterId + position) * ID_MIX) >>> 1) | 1;
                add(id, in.string(), in.string(), Membership.readRole(in), in.string());
                return id;
            }
            case PROMOTE -> membership = membership.promote(in.string());
            case REMOVE -> membership = membership.remove(membership.require(in.string()));
            case MOVE -> membership = membership.move(in.string(), in.string());
            case VOUCH -> vouch(in.string(), in.string(), in.i64(), in.i64(), in.i64());
            case FORGET -> membership = membership.forget(in.i64());
            case RAISE -> raise(in.varint(), in.varint());
        }
        return 0;
    }

    /** A member that was seated since the pins were counted may run an older release, which would halt at the new level. */
    private void raise(long nextLevel, long membershipVersion) {
        if (nextLevel <= level) return;
        if (membershipVersion != membership.version())
            throw new RejectedException(Reason.CONFLICT, "the members changed while the level was being raised");
        enter(nextLevel);
    }

    private void enter(long nextLevel) {
        if (nextLevel > newestLevel)
            throw new IllegalStateException("the cluster is at format level " + nextLevel + "; upgrade this member");
        level = (int) nextLevel;
        listener.level(level);
    }

    private long create(String name, GroupOptions options) {
        Definition existing = groups.get(name);
        if (existing != null) return existing.id();
        if (groups.size() == MAX_GROUPS)
            throw new RejectedException(Reason.CONFLICT, "a cluster has at most " + MAX_GROUPS + " groups");
        Configuration first = Configuration.first(options.protocol(), membership.plan());
        define(new Definition(nextGroupId, name, options, first, List.of()));
        return nextGroupId++;
    }

    private void skip(String name, long id, long position) {
        Definition group = groups.get(name);
        if (group == null || group.id() != id)
            throw new RejectedException(Reason.NOT_FOUND, "there is no group '" + name + "'");
        if (!group.skips().contains(position)) define(group.skipping(position));
    }

    private void define(Definition group) {
        groups.put(group.name(), group);
        listener.defined(group);
    }

    private void add(long id, String name, String address, Member.Role role, String replaces) {
        Seat replaced = replaces.isEmpty() ? null : membership.require(replaces);
        membership = replaced == null
                ? membership.add(id, name, address, role, 0)
                : membership.add(id, name, address, replaced.role(), replaced.id());
    }

    /** A free seat needs one member's word. One that is held needs a majority of the voters. */
    private void vouch(String name, String address, long newcomer, long holder, long voucher) {
        Seat seat = membership.seatFor(name, address);
        if (seat == null || seat.storageId() != holder)
            throw new RejectedException(Reason.CONFLICT, "the seat has changed hands");
        if (seat.isTaken()) {
            Claim claim = claimsBySeat.get(seat.id());
            Set<Long> vouchers =
                    new TreeSet<>(claim != null && claim.newcomer == newcomer ? claim.vouchers : List.of());
            vouchers.add(voucher);
            claimsBySeat.put(seat.id(), new Claim(newcomer, List.copyOf(vouchers)));
            if (!Quorums.isQuorum(membership.plan().voters(), vouchers::contains)) return;
            claimsBySeat.remove(seat.id());
        }
        membership = membership.seat(seat, name, address, newcomer);
    }
}
