package io.hedgerow.sim.hardware;

import java.time.Duration;
import java.util.List;

/** A computer's data directory, and the faults that it can be given. Files are held in memory, up to 1 GiB each. */
public interface Disk {
    /** The files of a data directory, as a program that copied them saw them. */
    interface Copy {
        /**
         * What a slow copy of a running member holds: the files that sort before {@code from} as they are here, and
         * the rest as they are in a later copy. It lacks those that were made or deleted in between.
         */
        Copy finishedBy(Copy later, String from);
    }

    /** How long each sync takes: 200 microseconds unless set. */
    Disk syncLatency(Duration latency);

    /** Leaves no room beyond what the files take now. */
    void fill();

    /** Has the files take no more than this, until {@link #freeSpace}. */
    Disk capacity(long bytes);

    void freeSpace();

    /** Has the next sync of a file fail as on Linux: some sectors are never saved, yet later syncs succeed. */
    void failNextSync();

    /**
     * Has every sync of a file that has not grown, as the log's never do, report success and save nothing. No protocol
     * survives that on a majority, so it shows whether a checker bites.
     */
    void lieAboutSyncingAfter(Duration delay);

    /**
     * Runs an action, which should end the process, in the middle of a coming change to a file or the directory.
     *
     * @param operations 1 for the next one
     */
    void interruptAfter(int operations, Runnable action);

    /** Calls off a pending interruption or failed sync, and frees the space. */
    void heal();

    /** Deletes everything, as a new disk would. No process may be using it. */
    void wipe();

    /** Copies every file at this instant, unsynced writes included. A node may be running. */
    Copy copy();

    /** Replaces the files by a copy, of this disk or another, as {@code cp} does: each is a new file. No process may be using it. */
    void putBack(Copy copy);

    /** Replaces the files by a copy that keeps their identities, as the rollback of a volume does. No process may be using it. */
    void rollBack(Copy copy);

    /** Copies every file to a new disk, which takes this one's place. No process may be using it. */
    void moveToNewDisk();

    /** Flips a bit in the last thing that was synced to the log, and returns whether there was any. No process may be using it. */
    boolean damageLastCommit();

    /** Flips one bit of a byte, in the cache and on the platter. */
    void flip(String file, int offset);

    /** The names of the files, sorted. That of a file in a folder is the folder's, a slash and its own. */
    List<String> files();

    byte[] content(String file);

    /** How much of an append-only file was synced before its last two syncs; damage there cannot pass for a torn end. */
    int settledSize(String file);

    long usedBytes();

    /** How often a file or the directory was synced. */
    long syncs();

    long bytesWritten();

    /** How many power cuts lost or tore something. */
    long lossyPowerCuts();

    /** How many writes found no room. */
    long refusedWrites();
}
