package io.hedgerow.api;

import java.util.List;
import java.util.Map;

/**
 * One member's view of a group.
 *
 * @param leader the member that leads now or, while none does, the one that would propose first
 * @param voters with the {@code learners}, where the group lives
 * @param configuration starts at 1, and grows whenever the group's members or protocol change
 * @param decidedPosition the last position known here to be decided, with none missing before it
 * @param firstKeptPosition the lowest position that {@link Group#readLog} can return
 * @param checksum of the history up to {@code decidedPosition}, and so the same on all members at that position. It is 0
 *     before the first command, and until the next after a restore or after loading a snapshot of release 1.0.0.
 * @param lag for each other member, how many slots it was behind this one when last heard
 * @param detail why the replica is not {@code SERVING}, and how far it has got; else empty
 * @param member whose replica this describes: for a group with no replica on the member that was asked, another's
 * @param replicas how many the group should have if it is {@linkplain GroupOptions#withReplicas placed}; else 0
 * @param home the zone that has all its voters, and whose loss would stop it; or empty
 * @param witness the name of the witness that it can turn to, or empty
 * @param witnessIdle whether that is of no use now, because the number of voters is odd
 */
public record GroupStatus(
        String name,
        Protocol protocol,
        State state,
        String detail,
        String leader,
        long configuration,
        List<String> voters,
        List<String> learners,
        long decidedPosition,
        long appliedPosition,
        long firstKeptPosition,
        long snapshotPosition,
        long checksum,
        Map<String, Long> lag,
        String member,
        int replicas,
        String home,
        String witness,
        boolean witnessIdle) {
    /** What a replica is doing. */
    public enum State {
        SERVING,
        /** Replaying its log or copying state from another member. Calls wait. */
        CATCHING_UP,
        /** Some of its storage was damaged. It casts no vote until the group has readmitted it. */
        REPAIRING,
        /**
         * This member's disk has no room, and it casts no vote until there is some. Calls wait if the log is what does
         * not fit, and are rejected if a state machine's own files do not.
         */
        DISK_FULL,
        /** Its state machine threw or is too old, or its history or its state differs from the others'. Calls are rejected. */
        HALTED,
        /** It is sound, but reaches no majority of the voters. Calls wait, unless a member that it reaches relays them. */
        NO_MAJORITY,
        /**
         * It serves, but on half of its voters, by leave of the witness. If that half is lost too, the group stops until
         * it returns.
         */
        DEGRADED;

        /** Whether calls go through without waiting for anything to be mended. */
        public boolean serves() {
            return this == SERVING || this == DEGRADED;
        }
    }
}
