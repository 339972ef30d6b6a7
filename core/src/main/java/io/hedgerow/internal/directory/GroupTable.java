package io.hedgerow.internal.directory;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.directory.placement.FirstVoters;
import io.hedgerow.internal.directory.placement.Move;
import io.hedgerow.internal.directory.placement.Site;
import io.hedgerow.internal.history.Assignment;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Plan;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The directory's groups, and where each lives. It belongs to the directory's apply thread. */
final class GroupTable {
    private static final int MAX_GROUPS = 100_000;

    private final Consumer<Definition> onDefined;
    private final Map<String, Definition> groups = new LinkedHashMap<>();

    /** By member, the weight of the replicas that plans give it. */
    private final Map<Long, Long> loads = new HashMap<>();

    private long nextId = Definition.DIRECTORY + 1;

    /** Kept from one creation to the next, since making it takes time in the number of members. */
    private @Nullable Chooser chooser;

    private record Chooser(Membership membership, Set<Long> away, FirstVoters voters) {}

    GroupTable(Consumer<Definition> onDefined) {
        this.onDefined = onDefined;
    }

    Collection<Definition> all() {
        return Collections.unmodifiableCollection(groups.values());
    }

    long nextId() {
        return nextId;
    }

    void restore(List<Definition> saved, long savedNextId) {
        groups.clear();
        loads.clear();
        chooser = null;
        saved.forEach(this::put);
        nextId = savedNextId;
    }

    /** Returns the id of the group, which may have existed. {@code away} are the members to do without if it can. */
    long create(String name, GroupOptions options, Membership membership, Set<Long> away) {
        Definition existing = groups.get(name);
        if (existing != null) return existing.id();
        if (groups.size() == MAX_GROUPS)
            throw new RejectedException(Reason.CONFLICT, "a cluster has at most " + MAX_GROUPS + " groups");
        Refusals.checkNewGroup(name, options, membership);
        return add(name, options, List.of(), membership, away).id();
    }

    Definition add(String name, GroupOptions options, List<Long> skips, Membership membership, Set<Long> away) {
        Plan plan = options.replicas() == 0
                ? membership.planOf(options.home(), 0)
                : new Plan(1, firstVoters(membership, away).choose(nextId, options), List.of());
        Definition group = new Definition(nextId++, name, options, Configuration.first(options, plan), skips);
        put(group);
        onDefined.accept(group);
        return group;
    }

    @Nullable
    Definition delete(String name) {
        Definition deleted = groups.remove(name);
        if (deleted != null) charge(deleted, -1);
        chooser = null;
        return deleted;
    }

    void skip(String name, long id, long position) {
        Definition group = require(name, id);
        if (!group.skips().contains(position)) change(group.skipping(position));
    }

    /** A placed group's plan stays as it is, since the placer brings its replicas home one at a time. */
    void moveHome(String name, long id, String home, Membership membership) {
        Definition group = require(name, id);
        if (group.options().home().equals(home)) return;
        Definition next = group.with(
                home.isEmpty() ? group.options().withoutHome() : group.options().withHome(home));
        if (!home.isEmpty()) Refusals.checkHome(name, next.options(), membership);
        if (next.followsAllVoters() && membership.witness() != null)
            Refusals.checkBearsWitness(name, next.options(), Protocol.QUEPAXA);
        change(group.isPlaced() ? next : next.with(group.assignment().rehomed()));
    }

    /** Does nothing if the plan or the target has changed since the move was worked out. */
    void move(Move move, Membership membership) {
        Definition group = findPlaced(move.group(), move.id());
        if (group == null) return;
        Assignment now = group.assignment();
        Seat target = membership.seatOf(move.to());
        if (move.version() != now.version() || now.voters().contains(move.to())) return;
        if (target == null || !target.holdsPlaced() || membership.isRetiring(move.to())) return;
        boolean oneAtATime = move.from() == Host.NOBODY
                ? now.isSettled() && now.voters().size() < group.options().replicas()
                : now.voters().contains(move.from()) && (now.isSettled() || move.from() == now.newcomer());
        if (oneAtATime) change(group.with(now.moving(move.from(), move.to())));
    }

    /** Takes in that a group has exactly the members of this plan, which lets its leavers drop their replicas. */
    void settle(String name, long id, long version) {
        Definition group = findPlaced(name, id);
        if (group == null) return;
        Assignment now = group.assignment();
        if (version == now.version() && !now.isSettled()) change(group.with(now.asSettled()));
    }

    void weigh(String name, long id, int weight) {
        Definition group = findPlaced(name, id);
        if (group != null && weight > 0) change(group.with(group.assignment().weighing(weight)));
    }

    /** Whether the member has a replica of any placed group. */
    boolean isHeldBy(long member) {
        return groups.values().stream().anyMatch(group -> group.assignment().holds(member));
    }

    private FirstVoters firstVoters(Membership membership, Set<Long> away) {
        if (chooser == null || chooser.membership != membership || !chooser.away.equals(away)) {
            List<Site> sites =
                    membership.sites(member -> away.contains(member) ? Site.Presence.AWAY : Site.Presence.UP);
            chooser = new Chooser(membership, away, new FirstVoters(sites, loads));
        }
        return chooser.voters;
    }

    private Definition require(String name, long id) {
        Definition group = groups.get(name);
        if (group == null || group.id() != id)
            throw new RejectedException(Reason.NOT_FOUND, "there is no group '" + name + "'");
        return group;
    }

    private @Nullable Definition findPlaced(String name, long id) {
        Definition group = groups.get(name);
        return group != null && group.id() == id && group.isPlaced() ? group : null;
    }

    private void change(Definition group) {
        chooser = null;
        put(group);
        onDefined.accept(group);
    }

    private void put(Definition group) {
        Definition before = groups.put(group.name(), group);
        if (before != null) charge(before, -1);
        charge(group, 1);
    }

    private void charge(Definition group, long sign) {
        Assignment assignment = group.assignment();
        for (Long voter : assignment.voters()) loads.merge(voter, sign * assignment.weight(), Long::sum);
    }
}
