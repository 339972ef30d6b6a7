package io.hedgerow.internal.directory;

import io.hedgerow.api.Member.Role;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.directory.placement.Site;
import io.hedgerow.internal.history.Assignment;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.identity.Roster;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The directory's list of members. Immutable: each change returns the next list, or throws {@link RejectedException}. */
public final class Membership {
    /** The fewest voters that a zone must have to be a home. */
    public static final int HOME_VOTERS = 3;

    static final Membership NONE = new Membership(0, List.of(), List.of(), Map.of());

    /** What a retired member is told, and gives as its reason for stopping. */
    public static final String WHY_RETIRED = "it has been removed from the cluster, or replaced; its data is untouched";

    private static final List<Role> ROLES = List.of(Role.VOTER, Role.LEARNER, Role.HOST, Role.WITNESS);

    /**
     * A member's place, which outlives its disks.
     *
     * @param storageId {@link Host#NOBODY} until a node first takes the seat
     * @param replaces the id of the seat that goes when this one is taken, or 0
     * @param zone empty if it has none, as at format level 1
     */
    public record Seat(long id, String name, String address, Role role, long storageId, long replaces, String zone) {
        static Seat read(Decoder in, int level) {
            return new Seat(
                    in.i64(),
                    in.string(),
                    in.string(),
                    readRole(in),
                    in.i64(),
                    in.i64(),
                    level == Levels.FIRST ? "" : in.string());
        }

        void write(Encoder out, int level) {
            writeRole(role, out.i64(id).string(name).string(address))
                    .i64(storageId)
                    .i64(replaces);
            if (level != Levels.FIRST) out.string(zone);
        }

        public boolean isTaken() {
            return storageId != Host.NOBODY;
        }

        /** Whether it has a replica of every group that is not placed. */
        public boolean holdsAll() {
            return role == Role.VOTER || role == Role.LEARNER;
        }

        /** Whether placed groups may use it. */
        public boolean holdsPlaced() {
            return isTaken() && (role == Role.VOTER || role == Role.HOST);
        }
    }

    private final long version;
    private final List<Seat> seats;
    private final List<Seat> retiring;
    private final Map<Long, String> retired;

    // The rest follows from the above, and is kept because every tick asks for it.
    private final Plan plan;
    private final List<Long> hosts;
    private final Map<Long, Seat> byStorageId = new HashMap<>();
    private final Map<String, Seat> byName = new HashMap<>();
    private final Map<String, String> addresses = new TreeMap<>();
    private final Map<String, List<Long>> votersByZone = new HashMap<>();
    private final Map<String, Integer> roomByZone = new HashMap<>();

    Membership(long version, List<Seat> seats, List<Seat> retiring, Map<Long, String> retired) {
        this(version, version, seats, retiring, retired);
    }

    private Membership(
            long version, long planVersion, List<Seat> seats, List<Seat> retiring, Map<Long, String> retired) {
        this.version = version;
        this.seats = seats;
        this.retiring = retiring;
        this.retired = retired;
        long witness = holders(Role.WITNESS).stream().findFirst().orElse(Host.NOBODY);
        plan = new Plan(planVersion, holders(Role.VOTER), holders(Role.LEARNER), witness);
        hosts = holders(Role.HOST);
        for (Seat seat : retiring) {
            byStorageId.put(seat.storageId, seat);
            addresses.put(seat.name, seat.address);
        }
        seats.forEach(this::index);
        byName.remove("");
        addresses.remove("");
    }

    public static Membership of(Roster roster) {
        List<Seat> seats = roster.founders().stream()
                .map(each -> new Seat(
                        each.storageId(),
                        each.name(),
                        each.address(),
                        each.witness() ? Role.WITNESS : Role.VOTER,
                        each.storageId(),
                        0,
                        each.zone()))
                .toList();
        return new Membership(1, seats, List.of(), Map.of());
    }

    public static Membership read(Decoder in, int level) {
        long version = in.varint();
        long planVersion = level == Levels.FIRST ? version : in.varint();
        Function<Decoder, Seat> seat = each -> Seat.read(each, level);
        return new Membership(version, planVersion, in.list(seat), in.list(seat), readRetired(in));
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

    public void write(Encoder out, int level) {
        out.varint(version);
        if (level != Levels.FIRST) out.varint(plan.version());
        BiConsumer<Seat, Encoder> seat = (each, into) -> each.write(into, level);
        out.list(seats, seat).list(retiring, seat);
        out.list(retired.entrySet(), (entry, into) -> into.i64(entry.getKey()).string(entry.getValue()));
    }

    /** Grows when any plan that follows from this list changes. */
    public long version() {
        return version;
    }

    public List<Seat> seats() {
        return seats;
    }

    /** Those that were removed or replaced, and serve on until no group includes them. */
    public List<Seat> retiring() {
        return retiring;
    }

    /** The names of those that have left for good, by storage id. */
    public Map<Long, String> retired() {
        return retired;
    }

    /** That of a group which is not placed and has no home. Hosts come and go without changing its version. */
    public Plan plan() {
        return plan;
    }

    /** The directory's own, in which the hosts are learners. */
    public Plan directoryPlan() {
        List<Long> learners =
                Stream.concat(plan.learners().stream(), hosts.stream()).toList();
        return new Plan(version, plan.voters(), learners, plan.witness());
    }

    /** What a group should have under this list. */
    public Plan planOf(Definition group) {
        if (group.id() == Definition.DIRECTORY) return directoryPlan();
        Assignment assignment = group.assignment();
        if (group.isPlaced()) return new Plan(assignment.version(), assignment.voters(), List.of());
        return planOf(group.options().home(), assignment.version());
    }

    /** Both counts only grow, so their sum never names two plans. Only a restored group can find its home too small. */
    Plan planOf(String home, long homeChanges) {
        long sum = plan.version() + homeChanges;
        if (home.isEmpty()) return new Plan(sum, plan.voters(), plan.learners(), plan.witness());
        List<Long> voters = votersIn(home).size() < HOME_VOTERS ? plan.voters() : votersIn(home);
        List<Long> learners = Stream.concat(plan.voters().stream(), plan.learners().stream())
                .filter(member -> !voters.contains(member))
                .toList();
        return new Plan(sum, voters, learners);
    }

    public List<Long> votersIn(String zone) {
        return List.copyOf(votersByZone.getOrDefault(zone, List.of()));
    }

    /** How many members placed groups may use in a zone or, if it is empty, anywhere. */
    public int roomIn(String zone) {
        return zone.isEmpty() ? plan.voters().size() + hosts.size() : roomByZone.getOrDefault(zone, 0);
    }

    /** Those that hold replicas of placed groups or could, in the order of their seats. */
    public List<Site> sites(LongFunction<Site.Presence> presence) {
        List<Site> sites = new ArrayList<>();
        for (boolean leaving : List.of(false, true)) {
            for (Seat seat : leaving ? retiring : seats) {
                if (seat.holdsPlaced())
                    sites.add(new Site(seat.storageId, seat.zone, leaving, presence.apply(seat.storageId)));
            }
        }
        return sites;
    }

    public boolean hasHosts() {
        return !hosts.isEmpty();
    }

    public boolean isHost(long storageId) {
        Seat seat = seatOf(storageId);
        return seat != null && seat.role == Role.HOST;
    }

    public boolean isRetiring(long storageId) {
        return first(retiring, seat -> seat.storageId == storageId) != null;
    }

    /** The witness's seat, whether it is taken or not. */
    public @Nullable Seat witness() {
        return first(seats, seat -> seat.role == Role.WITNESS);
    }

    public Map<String, String> addresses() {
        return Collections.unmodifiableMap(addresses);
    }

    public @Nullable Seat find(String name) {
        return byName.get(name);
    }

    /** The seat that a node of this name and address has or could get. */
    public @Nullable Seat seatFor(String name, String address) {
        Seat named = find(name);
        return named != null ? named : first(seats, seat -> seat.name.isEmpty() && seat.address.equals(address));
    }

    /** The seat that this storage id holds, or is retiring from. */
    public @Nullable Seat seatOf(long storageId) {
        return byStorageId.get(storageId);
    }

    /** The seat of a name or, for one that has none yet, of its id in hexadecimal. */
    public Seat require(String name) {
        Seat seat = find(name);
        if (seat == null) seat = first(seats, each -> Long.toHexString(each.id).equals(name));
        if (seat == null) throw new RejectedException(Reason.NOT_FOUND, "there is no member '" + name + "'");
        return seat;
    }

    Membership add(long id, String name, String address, Role role, long replaces) {
        check(
                seats.size() < Names.MAX_MEMBERS_WITH_HOSTS,
                "a cluster has at most " + Names.MAX_MEMBERS_WITH_HOSTS + " members");
        if (role != Role.HOST) checkRoomBesideHosts();
        check(find(name) == null, "there is a member '" + name + "' already");
        check(
                first(seats, seat -> seat.address.equals(address) && seat.id != replaces) == null,
                "a member has the address " + address + " already");
        return with(plus(seats, new Seat(id, name, address, role, Host.NOBODY, replaces, "")), retiring);
    }

    Membership promote(String name) {
        Seat seat = require(name);
        check(seat.isTaken(), "'" + name + "' has not joined yet");
        check(seat.role != Role.WITNESS, "'" + name + "' is a witness, which holds no data and so can never vote");
        if (seat.role == Role.HOST) checkRoomBesideHosts();
        Seat voter = new Seat(seat.id, seat.name, seat.address, Role.VOTER, seat.storageId, 0, seat.zone);
        return change(seat, voter, retiring);
    }

    Membership move(String name, String address) {
        Seat seat = require(name);
        Seat moved = new Seat(seat.id, seat.name, address, seat.role, seat.storageId, seat.replaces, seat.zone);
        return change(seat, moved, retiring);
    }

    Membership rezone(long storageId, String zone) {
        Seat seat = seatOf(storageId);
        if (seat == null) throw new RejectedException(Reason.NOT_FOUND, "that node has no seat");
        return change(seat, new Seat(seat.id, seat.name, seat.address, seat.role, storageId, 0, zone), retiring);
    }

    public Membership remove(Seat seat) {
        Membership next = with(
                seats.stream().filter(other -> other.id != seat.id).toList(),
                seat.isTaken() ? plus(retiring, seat) : retiring);
        check(!next.plan().voters().isEmpty(), "'" + seat.name + "' is the last voter");
        return next;
    }

    /** Gives a seat to a node, retiring whoever held it and the member that it was added to replace. */
    Membership seat(Seat seat, String name, String address, long storageId, String zone) {
        check(seatOf(storageId) == null && !retired.containsKey(storageId), "that node has had a seat already");
        Seat taken = new Seat(seat.id, name, address, seat.role, storageId, 0, zone);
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
        return new Membership(version, plan.version(), seats, left, gone);
    }

    /** Halts the directory before every group acts on a list that no correct change leads to. */
    void checkSuccessor(Membership next) {
        // Groups tell plans apart by version alone, so two plans with one version would give them different voters.
        if (next.version < version
                || (next.version == version && !next.directoryPlan().equals(directoryPlan())))
            throw new InvariantViolation("the members changed without a new version", plan, next.plan);
        if (next.plan.voters().isEmpty()) throw new InvariantViolation("no voter is left", next.plan);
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
        Membership next = new Membership(version, plan.version(), nextSeats, nextRetiring, retired);
        boolean samePlans = next.plan.equals(plan) && next.votersByZone.equals(votersByZone);
        if (samePlans && next.hosts.equals(hosts)) return next;
        return new Membership(version + 1, samePlans ? plan.version() : version + 1, nextSeats, nextRetiring, retired);
    }

    private void index(Seat seat) {
        byName.put(seat.name, seat);
        addresses.put(seat.name, seat.address);
        if (seat.isTaken()) byStorageId.put(seat.storageId, seat);
        if (seat.holdsPlaced()) roomByZone.merge(seat.zone, 1, Integer::sum);
        if (seat.isTaken() && seat.role == Role.VOTER)
            votersByZone.computeIfAbsent(seat.zone, zone -> new ArrayList<>()).add(seat.storageId);
    }

    private void checkRoomBesideHosts() {
        check(
                seats.stream().filter(seat -> seat.role != Role.HOST).count() < Names.MAX_MEMBERS,
                "a cluster has at most " + Names.MAX_MEMBERS + " members that are not hosts");
    }

    private List<Long> holders(Role role) {
        return seats.stream()
                .filter(seat -> seat.role == role && seat.isTaken())
                .map(Seat::storageId)
                .toList();
    }

    private static @Nullable Seat first(List<Seat> among, Predicate<Seat> test) {
        for (Seat seat : among) {
            if (test.test(seat)) return seat;
        }
        return null;
    }

    private static <T> List<T> plus(List<T> list, T item) {
        return Stream.concat(list.stream(), Stream.of(item)).toList();
    }

    private static void check(boolean condition, String otherwise) {
        if (!condition) throw new RejectedException(Reason.CONFLICT, otherwise);
    }
}
