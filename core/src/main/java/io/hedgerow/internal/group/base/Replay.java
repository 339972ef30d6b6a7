package io.hedgerow.internal.group.base;

import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.storage.GroupLog;

/**
 * How far a replica has got with starting up. It loads its snapshot, and then reads its own log as if it were catching up
 * from another member. It belongs to the loop.
 */
public final class Replay {
    private final History history;
    private final GroupLog log;
    private final Role role;
    private boolean loadedSnapshot;
    private boolean wasAdmitted;

    public Replay(History history, GroupLog log, Role role) {
        this.history = history;
        this.log = log;
        this.role = role;
    }

    /** Notes that the snapshot has been loaded, or that there is no usable one. */
    public void snapshotLoaded() {
        loadedSnapshot = true;
    }

    public boolean hasLoadedSnapshot() {
        return loadedSnapshot;
    }

    /** Whether the replica is back where it was before it last stopped. */
    public boolean isDone() {
        return loadedSnapshot && history.prefix() >= log.reach();
    }

    /**
     * Whether even a stale read may be answered, or a backup taken. A member that started empty must not pass its emptiness
     * off as the group's state, so it waits until its history has reached its own admission. The directory is exempt: the
     * node reads it to learn whether it is a member, and is not ready until it is.
     */
    public boolean hasState() {
        if (!isDone()) return false;
        if (role.group() == Definition.DIRECTORY) return true;
        boolean lostEverything = history.prefix() == 0 && log.awaitsReadmission();
        wasAdmitted |= role.isAdmitted();
        return wasAdmitted && !lostEverything;
    }
}
