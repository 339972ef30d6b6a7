package io.hedgerow.internal.storage;

import io.hedgerow.internal.wire.MalformedException;
import java.util.List;

/**
 * What a log record is. The kind and a slot make up its tag, which outlives damage to the payload and so tells what was
 * lost.
 */
enum RecordKind {
    /** A batch's body. Other records name it by its record number. */
    BODY(1),
    /** A core's state for the slot. */
    VOTE(2),
    /** A core's state that belongs to no slot. */
    HEADER(3),
    /** The votes from the slot on are void. */
    DROP(4),
    /** The prefix reached the slot, with this value. */
    ENTRY(5),
    /** A durable snapshot covers the slot. */
    FLOOR(6),
    /** No vote that was lost before this record matters any more. The tag holds the prefix by then. */
    READMITTED(7),
    /** The log was found empty though it had been used, so records of any group may have come before this one. */
    LOG_LOST(8),
    /** A core's state for an instance, whose key the tag holds in place of a slot. Format level 2. */
    INSTANCE(9),
    /** The instance's earlier records are needless: it is in the prefix, or its epoch has ended. Format level 2. */
    INSTANCE_END(10),
    /** This member gave up its replica, so the group's earlier records are void. Format level 2. */
    DROPPED(13),
    /** This member asked the witness, or learned of a grant, in the epoch that the tag holds in place of a slot. */
    GRANT(16);

    static final byte[] NO_PAYLOAD = new byte[0];

    private static final int SLOT_BITS = 56;
    private static final List<RecordKind> ALL = List.of(values());

    private final long code;

    RecordKind(int code) {
        this.code = code;
    }

    static RecordKind of(long tag) {
        for (RecordKind kind : ALL) {
            if (kind.code == tag >>> SLOT_BITS) return kind;
        }
        throw new MalformedException("the log holds a record of unknown kind " + (tag >>> SLOT_BITS));
    }

    static long slotOf(long tag) {
        return tag & ((1L << SLOT_BITS) - 1);
    }

    long tag(long slot) {
        return code << SLOT_BITS | slot;
    }
}
