package io.hedgerow.lab.failover;

import java.util.Locale;

/** What is done to a cluster's leader. */
public enum Fault {
    /** Its process is killed. The others take the writes. */
    KILL(3),
    /** Its process is stopped, and its connections stay open. The others take the writes. */
    FREEZE(3),
    /** Each of its syncs takes 50 ms. The others take the writes. */
    SLOW_DISK(3),
    /** All links are cut but those of one follower, which takes the writes. */
    STAR(5),
    /** The same, but the cut links drop their bytes and no connection is ever closed. */
    SILENT_STAR(5),
    /** Members are 180 ms apart and all take writes. Every 5 s, whoever leads gets 500 ms added to all that it sends. */
    CHASE(5);

    private final int members;

    Fault(int members) {
        this.members = members;
    }

    int members() {
        return members;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
