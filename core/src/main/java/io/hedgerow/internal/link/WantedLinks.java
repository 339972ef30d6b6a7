package io.hedgerow.internal.link;

import io.hedgerow.api.Member;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.identity.Identity;
import io.hedgerow.internal.identity.IdentityKeeper;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Says which members this node wants a link to. A <i>standing</i> link is wanted always: between any two members that are
 * not hosts, and between a host and each voter, which must notice its silence. A host's other links are wanted while the
 * two share a group, or for a while after something was to be sent. It belongs to the loop.
 */
final class WantedLinks {
    private static final int DEMAND_TICKS = 50;

    private final Map<String, String> givenAddresses;
    private final IdentityKeeper identity;
    private final DirectoryView directory;
    private final BooleanSupplier needsEverybody;
    private final long self;

    /** For each member, how many shards have a group with it. */
    private final Map<Long, Integer> holds = new TreeMap<>();

    /** For each member, the tick at which the demand for it ends. */
    private final Map<Long, Long> demands = new TreeMap<>();

    private long ticks;
    private @Nullable Membership seenMembership;
    private @Nullable Identity seenIdentity;
    private Map<String, List<String>> addresses = Map.of();
    private Set<String> standing = Set.of();
    private Set<String> listed = Set.of();

    /** {@code needsEverybody} holds just after a start, when any member may know that this one has forgotten votes. */
    WantedLinks(
            Map<String, String> givenAddresses,
            IdentityKeeper identity,
            DirectoryView directory,
            BooleanSupplier needsEverybody) {
        this.givenAddresses = givenAddresses;
        this.identity = identity;
        this.directory = directory;
        this.needsEverybody = needsEverybody;
        self = identity.current().storageId();
    }

    void tick() {
        ticks++;
        if (!demands.isEmpty()) demands.values().removeIf(end -> end <= ticks);
    }

    void hold(long member) {
        holds.merge(member, 1, Integer::sum);
    }

    void release(long member) {
        holds.computeIfPresent(member, (key, count) -> count == 1 ? null : count - 1);
    }

    void demand(long member) {
        demands.put(member, ticks + DEMAND_TICKS);
    }

    boolean wants(long member) {
        return holds.containsKey(member) || demands.containsKey(member) || isStanding(member);
    }

    boolean isStanding(long member) {
        Membership membership = directory.membership();
        return stands(membership.seatOf(self), membership.seatOf(member));
    }

    /** The members with standing links that this node's identity lists. The same object until they change. */
    Set<String> listed() {
        refresh();
        return listed;
    }

    /** The addresses that are known for a name, the most trusted first. */
    List<String> addressesOf(String name) {
        refresh();
        return addresses.getOrDefault(name, List.of());
    }

    /** The addresses of each wanted member that is not among those with links. */
    Map<String, List<String>> missing(Set<String> linked) {
        refresh();
        if (linked.containsAll(addresses.keySet())) return Map.of();
        Map<String, List<String>> missing = new TreeMap<>();
        Consumer<String> consider = name -> {
            List<String> known = linked.contains(name) ? null : addresses.get(name);
            if (known != null) missing.put(name, known);
        };
        (needsEverybody.getAsBoolean() ? addresses.keySet() : standing).forEach(consider);
        Membership membership = directory.membership();
        for (Set<Long> members : List.of(holds.keySet(), demands.keySet())) {
            for (long member : members) {
                Seat seat = membership.seatOf(member);
                if (seat != null) consider.accept(seat.name());
            }
        }
        return missing;
    }

    @SuppressWarnings("ReferenceEquality") // both are replaced when they change, and this runs at every tick
    private void refresh() {
        Membership membership = directory.membership();
        Identity own = identity.current();
        if (membership == seenMembership && own == seenIdentity) return;
        seenMembership = membership;
        seenIdentity = own;

        addresses = new HashMap<>();
        for (Map<String, String> source : List.of(givenAddresses, own.addresses(), membership.addresses())) {
            source.forEach((name, address) -> {
                List<String> known = addresses.computeIfAbsent(name, key -> new ArrayList<>(1));
                if (!known.contains(address)) known.add(address);
            });
        }
        addresses.remove(own.name());

        Seat ownSeat = membership.seatOf(self);
        standing = new HashSet<>(addresses.keySet());
        for (List<Seat> seats : List.of(membership.retiring(), membership.seats())) {
            for (Seat seat : seats) {
                boolean joinsThrough = ownSeat == null && givenAddresses.containsKey(seat.name());
                if (!joinsThrough && !stands(ownSeat, seat)) standing.remove(seat.name());
                else if (addresses.containsKey(seat.name())) standing.add(seat.name());
            }
        }
        listed = new TreeSet<>((own.addresses().isEmpty() ? givenAddresses : own.addresses()).keySet());
        listed.retainAll(standing);
    }

    private static boolean stands(@Nullable Seat one, @Nullable Seat other) {
        return has(one, Member.Role.VOTER)
                || has(other, Member.Role.VOTER)
                || (!has(one, Member.Role.HOST) && !has(other, Member.Role.HOST));
    }

    private static boolean has(@Nullable Seat seat, Member.Role role) {
        return seat != null && seat.role() == role;
    }
}
