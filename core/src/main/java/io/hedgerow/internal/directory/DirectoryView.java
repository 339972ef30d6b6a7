package io.hedgerow.internal.directory;

import io.hedgerow.internal.identity.Roster;
import io.hedgerow.internal.wire.Levels;

/**
 * What this node has learned from its replica of the {@link Directory}. It may lag behind the cluster. It is changed on
 * the loop, and any thread may read it.
 */
public final class DirectoryView {
    private volatile Membership membership = Membership.NONE;
    private volatile int level = Levels.FIRST;
    private volatile long clusterId;
    private volatile boolean replayed;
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
        if (changed) seatsChanged.run();
    }

    public void learnLevel(int next) {
        level = next;
    }

    public void markReplayed() {
        replayed = true;
    }
}
