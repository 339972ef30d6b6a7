package io.hedgerow.internal.directory;

import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.identity.Roster;
import io.hedgerow.internal.wire.Levels;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * What this node has learned from its replica of the {@link Directory}. It may lag behind the cluster. It is changed on
 * the loop, and any thread may read it.
 */
public final class DirectoryView {
    private final Map<Long, Definition> groupsById = new ConcurrentSkipListMap<>();
    private final Map<String, Definition> groupsByName = new ConcurrentHashMap<>();
    private volatile Membership membership = Membership.NONE;
    private volatile Absences absences = Absences.NONE;
    private volatile int level = Levels.FIRST;
    private volatile long clusterId;
    private volatile boolean replayed;
    private long revision;
    private int placedGroups;
    private Runnable seatsChanged = () -> {};

    public Membership membership() {
        return membership;
    }

    /** The format level that the cluster has agreed on. */
    public int level() {
        return level;
    }

    /** Zero until the node has founded or joined a cluster. */
    public long clusterId() {
        return clusterId;
    }

    /** Whether the view holds all that this member knew before it last stopped. */
    public boolean isReplayed() {
        return replayed;
    }

    public @Nullable Definition group(long id) {
        return groupsById.get(id);
    }

    public @Nullable Definition group(String name) {
        return groupsByName.get(name);
    }

    /** Users' groups, oldest first, whether this member has a replica or not. The collection follows later changes. */
    public Collection<Definition> groups() {
        return Collections.unmodifiableCollection(groupsById.values());
    }

    public Plan planOf(Definition group) {
        return membership.planOf(group);
    }

    /** Whether the member should have a replica of one of the users' groups, be it only until a move is over. */
    public boolean holds(Definition group, long member) {
        if (group.isPlaced()) return group.assignment().holds(member);
        Seat seat = membership.seatOf(member);
        return seat != null && seat.holdsAll();
    }

    /** It is kept only while the cluster has hosts or placed groups, and names nobody otherwise. */
    public Absences absences() {
        return absences;
    }

    public boolean isAbsent(long member) {
        return absences.absent().contains(member);
    }

    /** Grows with each change of the members or the groups; for the loop only. */
    public long revision() {
        return revision;
    }

    /** For the loop only. */
    public boolean hasPlacedGroups() {
        return placedGroups > 0;
    }

    public void onSeatsChanged(Runnable action) {
        seatsChanged = action;
    }

    /** Starts from the cluster as it was founded. */
    public void begin(Roster roster) {
        clusterId = roster.clusterId();
        learn(Membership.of(roster));
        level = roster.level();
    }

    public void learn(Membership next) {
        boolean changed = !next.seats().equals(membership.seats());
        membership = next;
        revision++;
        if (changed) seatsChanged.run();
    }

    public void learn(Absences next) {
        absences = next;
    }

    public void learn(Definition group) {
        if (groupsById.put(group.id(), group) == null && group.isPlaced()) placedGroups++;
        groupsByName.put(group.name(), group);
        revision++;
    }

    public void forget(Definition group) {
        if (groupsById.remove(group.id()) != null && group.isPlaced()) placedGroups--;
        groupsByName.remove(group.name());
        revision++;
    }

    public void learnLevel(int next) {
        level = next;
    }

    public void markReplayed() {
        replayed = true;
    }
}
