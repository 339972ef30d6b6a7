package io.hedgerow.sim.hardware;

import java.time.Duration;
import java.util.List;

/** A computer's data directory, and the faults that it can be given. Files are held in memory, up to 1 GiB each. */
public interface Disk {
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

    /** Flips one bit of a byte, in the cache and on the platter. */
    void flip(String file, int offset);

    /** The names of the files, sorted. */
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
