package io.hedgerow.internal.directory;

import io.hedgerow.api.Member.Role;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.identity.Roster;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The directory's list of members. Immutable: each change returns the next list, or throws {@link RejectedException}.
 *
 * @param version grows when the storage ids that vote or learn change
 * @param retiring those that were removed or replaced, and serve on until no group includes them
 * @param retired the names of those that have left for good, by storage id
 */
public record Membership(long version, List<Seat> seats, List<Seat> retiring, Map<Long, String> retired) {
    static final Membership NONE = new Membership(0, List.of(), List.of(), Map.of());

    /** What a retired member is told, and gives as its reason for stopping. */
    public static final String WHY_RETIRED = "it has been removed from the cluster, or replaced; its data is untouched";

    private static final List<Role> ROLES = List.of(Role.VOTER, Role.LEARNER);

    /**
     * A member's place, which outlives its disks.
     *
     * @param storageId {@link Host#NOBODY} until a node first takes the seat
     * @param replaces the id of the seat that goes when this one is taken, or 0
     */
    public record Seat(long id, String name, String address, Role role, long storageId, long replaces) {
        static Seat read(Decoder in) {
            return new Seat(in.i64(), in.string(), in.string(), readRole(in), in.i64(), in.i64());
        }

        void write(Encoder out) {
            writeRole(role, out.i64(id).string(name).string(address))
                    .i64(storageId)
                    .i64(replaces);
        }

        public boolean isTaken() {
            return storageId != Host.NOBODY;
        }
    }

    public static Membership of(Roster roster) {
        List<Seat> seats = roster.founders().stream()
                .map(each -> new Seat(each.storageId(), each.name(), each.address(), Role.VOTER, each.storageId(), 0))
                .toList();
        return new Membership(1, seats, List.of(), Map.of());
    }

    static Membership read(Decoder in) {
        return new Membership(in.varint(), in.list(Seat::read), in.list(Seat::read), readRetired(in));
    }

    private static Map<Long, String> readRetired(Decoder in) {
        Map<Long, String> retired = new TreeMap<>();
        for (int left = in.length(); left > 0; left--) retired.put(in.i64(), in.string());
        return retired;
    }

    static Role readRole(Decoder in) {
        return in.choice(ROLES);
    }

    public static Encoder writeRole(Role role, Encoder out) {
        return out.u8(ROLES.indexOf(role));
    }

    void write(Encoder out) {
        out.varint(version).list(seats, Seat::write).list(retiring, Seat::write);
        out.list(retired.entrySet(), (entry, into) -> into.i64(entry.getKey()).string(entry.getValue()));
    }

    public Plan plan() {
        return new Plan(version, holders(Role.VOTER), holders(Role.LEARNER));
    }

    public Map<String, String> addresses() {
        Map<String, String> addresses = new TreeMap<>();
        for (Seat seat : retiring) addresses.put(seat.name, seat.address);
        for (Seat seat : seats) addresses.put(seat.name, seat.address);
        addresses.remove("");
        return addresses;
    }

    public @Nullable Seat find(String name) {
        return first(seats, seat -> !name.isEmpty() && seat.name.equals(name));
    }

    /** The seat that a node of this name and address has or could get. */
    public @Nullable Seat seatFor(String name, String address) {
        Seat named = find(name);
        return named != null ? named : first(seats, seat -> seat.name.isEmpty() && seat.address.equals(address));
    }

    /** The seat that this storage id holds, or is retiring from. */
    public @Nullable Seat seatOf(long storageId) {
        Seat held = first(seats, seat -> seat.isTaken() && seat.storageId == storageId);
        return held != null ? held : first(retiring, seat -> seat.storageId == storageId);
    }

    /** The seat of a name or, for one that has none yet, of its id in hexadecimal. */
    public Seat require(String name) {
        Seat seat = find(name);
        if (seat == null) seat = first(seats, each -> Long.toHexString(each.id).equals(name));
        if (seat == null) throw new RejectedException(Reason.NOT_FOUND, "there is no member '" + name + "'");
        return seat;
    }

    Membership add(long id, String name, String address, Role role, long replaces) {
        check(seats.size() < Names.MAX_MEMBERS, "a cluster has at most " + Names.MAX_MEMBERS + " members");
        check(find(name) == null, "there is a member '" + name + "' already");
        check(
                first(seats, seat -> seat.address.equals(address) && seat.id != replaces) == null,
                "a member has the address " + address + " already");
        return with(plus(seats, new Seat(id, name, address, role, Host.NOBODY, replaces)), retiring);
    }

    Membership promote(String name) {
        Seat seat = require(name);
        check(seat.isTaken(), "'" + name + "' has not joined yet");
        return change(seat, new Seat(seat.id, seat.name, seat.address, Role.VOTER, seat.storageId, 0), retiring);
    }

    Membership move(String name, String address) {
        Seat seat = require(name);
        return change(seat, new Seat(seat.id, seat.name, address, seat.role, seat.storageId, seat.replaces), retiring);
    }

    public Membership remove(Seat seat) {
        Membership next = with(
                seats.stream().filter(other -> other.id != seat.id).toList(),
                seat.isTaken() ? plus(retiring, seat) : retiring);
        check(!next.plan().voters().isEmpty(), "'" + seat.name + "' is the last voter");
        return next;
    }

    /** Gives a seat to a node, retiring whoever held it and the member that it was added to replace. */
    Membership seat(Seat seat, String name, String address, long storageId) {
        check(seatOf(storageId) == null && !retired.containsKey(storageId), "that node has had a seat already");
        Seat taken = new Seat(seat.id, name, address, seat.role, storageId, 0);
        Membership next = change(seat, taken, seat.isTaken() ? plus(retiring, seat) : retiring);
        Seat replaced = first(next.seats, other -> other.id == seat.replaces);
        return replaced == null ? next : next.remove(replaced);
    }

    Membership forget(long storageId) {
        Seat leaver = first(retiring, seat -> seat.storageId == storageId);
        if (leaver == null) throw new RejectedException(Reason.CONFLICT, "that node is not retiring");
        Map<Long, String> gone = new TreeMap<>(retired);
        gone.put(storageId, leaver.name);
        List<Seat> left =
                retiring.stream().filter(seat -> seat.storageId != storageId).toList();
        return new Membership(version, seats, left, gone);
    }

    /** Halts the directory before every group acts on a list that no correct change leads to. */
    void checkSuccessor(Membership next) {
        Plan plan = next.plan();
        // Groups tell plans apart by version alone, so two plans with one version would give them different voters.
        if (next.version < version || (next.version == version && !plan.equals(plan())))
            throw new InvariantViolation("the members changed without a new version", plan(), plan);
        if (plan.voters().isEmpty()) throw new InvariantViolation("no voter is left", plan);
        // A node with two seats would count twice in a quorum, and one that has retired may have lost its votes.
        Set<Long> seen = new HashSet<>(next.retired.keySet());
        for (Seat seat :
                Stream.concat(next.seats.stream(), next.retiring.stream()).toList()) {
            if (seat.isTaken() && !seen.add(seat.storageId))
                throw new InvariantViolation("a node holds a seat twice, or after retiring", seat);
        }
    }

    private Membership change(Seat from, Seat to, List<Seat> nextRetiring) {
        return with(seats.stream().map(seat -> seat.id == from.id ? to : seat).toList(), nextRetiring);
    }

    private Membership with(List<Seat> nextSeats, List<Seat> nextRetiring) {
        Membership next = new Membership(version, nextSeats, nextRetiring, retired);
        return next.plan().equals(plan()) ? next : new Membership(version + 1, nextSeats, nextRetiring, retired);
    }

    private List<Long> holders(Role role) {
        return seats.stream()
                .filter(seat -> seat.role == role && seat.isTaken())
                .map(Seat::storageId)
                .toList();
    }

    private static @Nullable Seat first(List<Seat> among, Predicate<Seat> test) {
        return among.stream().filter(test).findFirst().orElse(null);
    }

    private static <T> List<T> plus(List<T> list, T item) {
        return Stream.concat(list.stream(), Stream.of(item)).toList();
    }

    private static void check(boolean condition, String otherwise) {
        if (!condition) throw new RejectedException(Reason.CONFLICT, otherwise);
    }
}
