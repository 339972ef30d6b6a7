package io.hedgerow.internal.group.base;

import java.util.List;

/** What replicas of one group say to each other. Each is followed by its sender's prefix and checksum, then its own fields. */
public enum Message {
    /** An epoch, and a message of its protocol. */
    CORE,
    /**
     * Whether an answer is wanted, whether the sender's core has just started, and who leads. The sender's
     * incarnation follows, which release 1.0.0 neither writes nor reads.
     */
    PROGRESS,
    /** A batch to propose for a member that has no vote. */
    FORWARD,
    /** The incarnation and id of a read barrier wanted by a member that has no vote. */
    READ_REQUEST,
    /** The same two, once the sender's prefix covers that barrier. */
    READ_ANSWER,
    /** The slot after which the sender wants the history, how many chunks of it, and which of its machines are on disk. */
    FETCH,
    /** Decisions in order; none if the sender cannot help now. */
    DECISIONS,
    /** The slot of a snapshot, the offset from which the sender wants it, and how many chunks. */
    CHUNK_REQUEST,
    /** The slot and size of a snapshot, an offset, and the bytes there. Its checkpoints' files follow its end. */
    CHUNK,
    /** The slot of a snapshot that arrived whole and failed its checksum. */
    SNAPSHOT_DAMAGED,

    // The rest go only to members that speak format level 2.

    /** A report of hashes, by which replicas compare their states. */
    STATE_REPORT,
    /** The least slot and generation of a snapshot that the sender wants in place of its state; then as for {@link #FETCH}. */
    STATE_REQUEST,
    /** A round, and the position and batch of a command that an operator wants to skip. */
    SKIP_QUESTION,
    /** That round, and a replica's answer. */
    SKIP_ANSWER,
    /** Whether an answer is wanted, and the versions of the sender's state machines. */
    VERSIONS,
    /** An epoch, in which the sender wants to know who can vote. */
    ROLL_CALL,
    /** That epoch, whether the sender can, and whether it reaches a majority. */
    ROLL_ANSWER,
    /** A grant that the sender knows, and whether an answer is wanted. */
    GRANT,
    /** To the witness: the grant that the sender would like; or none, to hear of the last. */
    ASK_WITNESS,
    /** From the witness, which has no prefix and no checksum to send: the grant that it has synced. */
    WITNESS_GRANT,
    /** Decisions in order, which a voter sends to a learner unasked. */
    PUSH;

    /** The order that numbers them on the wire. */
    public static final List<Message> ALL = List.of(values());
}
