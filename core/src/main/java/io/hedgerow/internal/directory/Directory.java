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
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.directory.placement.Move;
import io.hedgerow.internal.history.Assignment;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.identity.Roster;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HashSet;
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

    private static final long ID_MIX = 0x9E3779B97F4A7C15L;
    private static final List<Reason> REFUSALS = List.of(Reason.NOT_FOUND, Reason.CONFLICT, Reason.FORBIDDEN);

    /** The commands, each followed by its fields. */
    public enum Op {
        /** Name and options; for a placed group, also the members that its creator cannot reach. */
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
        /**
         * A newcomer's name, address and storage id; the id that holds its seat, if any; the voter that says so; and from
         * format level 2 the newcomer's zone. It is refused as {@code FORBIDDEN} if that newcomer can never have the seat.
         */
        VOUCH,
        /** A storage id that no group includes any more. */
        FORGET,
        /** A format level, and the version of the membership in which every member has pinned it. */
        RAISE,
        // The rest need format level 2.
        /** A storage id and its zone. */
        ZONE,
        /** A group's name and id, and its new home or nothing. */
        HOME,
        /** A voter, and the members that it does not hear. */
        UNHEARD,
        /** A list of {@link Move}s. */
        PLACE,
        /** A list of groups, each as name, id and the version of the plan on which it has settled. */
        SETTLED,
        /** A list of groups, each as name, id and weight. */
        WEIGH;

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

        void absences(Absences absences);

        void defined(Definition group);

        void deleted(Definition group);

        /** The members, and all the groups that exist; any other with an id below {@code nextId} was deleted. */
        void restored(Membership membership, List<Definition> groups, long nextId);
    }

    /** The voters that hear a newcomer, and not the node that holds its seat. */
    private record Claim(long newcomer, List<Long> vouchers) {}

    private final Listener listener;
    private final long clusterId;
    private final GroupTable groups;
    private final Map<Long, Claim> claimsBySeat = new TreeMap<>();
    private final int newestLevel;
    private int level;
    private Membership membership;
    private Absences absences = Absences.NONE;

    public Directory(Roster roster, int newestLevel, Listener listener) {
        this.newestLevel = newestLevel;
        level = roster.level();
        this.listener = listener;
        groups = new GroupTable(listener::defined);
        clusterId = roster.clusterId();
        membership = Membership.of(roster);
    }

    public static Definition definition(Roster roster) {
        Configuration first =
                Configuration.first(Protocol.QUEPAXA, Membership.of(roster).directoryPlan());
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
        return image(level, membership, groups, nextGroupId, Map.of(), Absences.NONE);
    }

    /** The groups of a backup as a new cluster of these members starts them, with ids from 1. */
    public static List<Definition> restored(Membership membership, List<Definition> saved) {
        GroupTable table = new GroupTable(group -> {});
        for (Definition old : saved) table.add(old.name(), old.options(), old.skips(), membership, Set.of());
        return List.copyOf(table.all());
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        Membership before = membership;
        try {
            long id = execute(new Decoder(command), context.position());
            if (membership != before) {
                before.checkSuccessor(membership);
                listener.membership(membership);
                learn(absences.under(membership));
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
        for (Definition group : groups.all()) {
            if (group.id() >= groups.nextId())
                throw new InvariantViolation("a group's id would be given out again", group.id(), groups.nextId());
        }
        return image(
                level, membership, List.copyOf(groups.all()), groups.nextId(), new TreeMap<>(claimsBySeat), absences);
    }

    @Override
    public void restore(InputStream stream) throws IOException {
        Decoder in = new Decoder(stream.readAllBytes());
        enter(in.varint());
        membership = Membership.read(in, level);
        List<Definition> saved = in.list(each -> {
            Definition group = Definition.read(each);
            return level == Levels.FIRST ? group : group.with(Assignment.read(each));
        });
        groups.restore(saved, in.varint());
        claimsBySeat.clear();
        for (int left = in.length(); left > 0; left--) claimsBySeat.put(in.i64(), new Claim(in.i64(), in.ids()));
        absences = level == Levels.FIRST ? Absences.NONE : Absences.read(in, membership);
        listener.restored(membership, saved, groups.nextId());
        listener.absences(absences);
    }

    private static Snapshot image(
            int level,
            Membership membership,
            List<Definition> groups,
            long nextId,
            Map<Long, Claim> claims,
            Absences absences) {
        return stream -> {
            Encoder out = new Encoder().varint(level);
            membership.write(out, level);
            out.list(groups, (group, into) -> {
                group.write(into);
                if (level != Levels.FIRST) group.assignment().write(into);
            });
            out.varint(nextId).varint(claims.size());
            claims.forEach((seat, claim) -> out.i64(seat).i64(claim.newcomer).ids(claim.vouchers));
            if (level != Levels.FIRST) absences.write(out);
            stream.write(out.array(), 0, out.size());
        };
    }

    private long execute(Decoder in, long position) {
        switch (in.choice(Op.ALL)) {
            case CREATE_GROUP -> {
                return groups.create(in.string(), Definition.readOptions(in), membership, readAway(in));
            }
            case DELETE_GROUP -> {
                Definition deleted = groups.delete(in.string());
                if (deleted != null) listener.deleted(deleted);
            }
            case SKIP -> groups.skip(in.string(), in.varint(), in.varint());
            case ADD -> {
                long id = (((clusterId + position) * ID_MIX) >>> 1) | 1;
                add(id, in.string(), in.string(), Membership.readRole(in), in.string());
                return id;
            }
            case PROMOTE -> change(membership.promote(in.string()));
            case REMOVE -> change(membership.remove(membership.require(in.string())));
            case MOVE -> membership = membership.move(in.string(), in.string());
            case VOUCH -> vouch(in);
            case FORGET -> forget(in.i64());
            case RAISE -> raise(in.varint(), in.varint());
            case ZONE -> change(membership.rezone(in.i64(), in.string()));
            case HOME -> groups.moveHome(in.string(), in.varint(), in.string(), membership);
            case UNHEARD -> learn(absences.with(in.i64(), in.ids(), membership));
            case PLACE -> {
                for (Move move : in.list(Move::read)) groups.move(move, membership);
            }
            case SETTLED -> {
                for (int left = in.length(); left > 0; left--) groups.settle(in.string(), in.varint(), in.varint());
            }
            case WEIGH -> {
                for (int left = in.length(); left > 0; left--) groups.weigh(in.string(), in.varint(), in.i32());
            }
        }
        return 0;
    }

    private Set<Long> readAway(Decoder in) {
        List<Long> unreached = in.remaining() == 0 ? List.of() : in.ids();
        if (absences.absent().containsAll(unreached)) return absences.absent();
        Set<Long> away = new HashSet<>(absences.absent());
        away.addAll(unreached);
        return away;
    }

    private void change(Membership next) {
        Refusals.checkChange(membership, next, groups.all());
        membership = next;
    }

    private void learn(Absences next) {
        if (next.equals(absences)) return;
        absences = next;
        listener.absences(next);
    }

    private void forget(long storageId) {
        if (groups.isHeldBy(storageId)) throw new RejectedException(Reason.CONFLICT, "that node still has replicas");
        membership = membership.forget(storageId);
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

    private void add(long id, String name, String address, Member.Role asked, String replaces) {
        Seat replaced = replaces.isEmpty() ? null : membership.require(replaces);
        Member.Role role = replaced == null ? asked : replaced.role();
        long replacedSeat = replaced == null ? 0 : replaced.id();
        if (role == Member.Role.WITNESS) Refusals.checkNewWitness(membership, replacedSeat, groups.all());
        membership = membership.add(id, name, address, role, replacedSeat);
    }

    /** A free seat needs one member's word. One that is held needs that of a quorum of the voters. */
    private void vouch(Decoder in) {
        String name = in.string();
        String address = in.string();
        long newcomer = in.i64();
        long holder = in.i64();
        long voucher = in.i64();
        Seat seat = membership.seatFor(name, address);
        if (seat == null || seat.storageId() != holder)
            throw new RejectedException(Reason.CONFLICT, "the seat has changed hands");
        if (seat.isTaken() && !isVouchedFor(seat, newcomer, voucher)) return;
        boolean tellsZone = in.remaining() > 0;
        Membership next = membership.seat(seat, name, address, newcomer, tellsZone ? in.string() : seat.zone());
        try {
            change(next);
        } catch (RejectedException unfit) {
            // A voucher that had yet to learn of level 2 has not said where the newcomer is.
            throw tellsZone ? new RejectedException(Reason.FORBIDDEN, String.valueOf(unfit.getMessage())) : unfit;
        }
    }

    /** With a witness, half of the voters may be all that is left, and they could not log this without its grant. */
    private boolean isVouchedFor(Seat seat, long newcomer, long voucher) {
        Claim claim = claimsBySeat.get(seat.id());
        Set<Long> vouchers = new TreeSet<>(claim != null && claim.newcomer == newcomer ? claim.vouchers : List.of());
        vouchers.add(voucher);
        claimsBySeat.put(seat.id(), new Claim(newcomer, List.copyOf(vouchers)));
        Plan plan = membership.plan();
        long twice = 2 * plan.voters().stream().filter(vouchers::contains).count();
        int voters = plan.voters().size();
        boolean enough = twice > voters || (twice == voters && plan.witness() != Host.NOBODY);
        if (enough) claimsBySeat.remove(seat.id());
        return enough;
    }
}
