package io.hedgerow.planner.internal.model;

/**
 * The library's own limits, as far as the model needs them. They are copies, since the planner depends on no other
 * module; a test in the lab compares each with its original.
 */
public final class LibraryDefaults {
    public static final int BATCH_COMMANDS = 16_384;
    public static final int BATCH_BYTES = 1 << 20;
    public static final int MEMORY_BYTES = 64 << 20;
    /** What a call takes of the memory budget, beside its payload. */
    public static final int CALL_BYTES = 128;

    public static final int ELECTION_TIMEOUT_MS = 1000;

    /** A member's window opens with the length of the way: by a batch, and by a quota of bytes, every few ms. */
    public static final int WINDOW_BATCHES = 16;

    public static final int NEAR_BATCHES = 2;
    public static final int MS_PER_BATCH = 2;
    public static final int QUOTA_BYTES = 1 << 20;
    public static final int MS_PER_QUOTA = 10;
    /** The voters' windows share three quarters of this equally. */
    public static final int UNDECIDED_BYTES = MEMORY_BYTES / 2;

    public static final int PAXOS_LEADER_BYTES = 16 << 20;
    public static final int RAFT_FOLLOWER_BYTES = 12 << 20;
    public static final int MENCIUS_OWNER_BYTES = 8 << 20;

    public static final int SPREAD_FROM_BYTES = 4 << 10;
    public static final int ECHO_FROM_MS = 10;
    public static final int ECHO_VOTERS = 7;

    private LibraryDefaults() {}
}
