package io.hedgerow.sim.hardware;

/** The threads of a node. */
public enum NodeThread {
    /** Those that run the protocols, one for each shard. The first also has the sockets. */
    LOOP,
    LOG_WRITER,
    /** Reads the log, and moves chunks of snapshots. */
    FILE_WORKER,
    SNAPSHOT_WRITER,
    /** Prepares and deletes the log's files. */
    BACKGROUND,
    /** Those that run state machines. */
    APPLY,
    /** Completes users' futures. */
    CALLBACKS
}
