package io.hedgerow.api;

import java.io.IOException;
import java.util.Optional;

/**
 * A state machine that keeps its state in files, and so may be larger than memory. A <i>checkpoint</i> is a folder of files
 * that never change and that hold the state at one position. Only checkpoints outlive the process: Hedgerow syncs them,
 * checks them, sends them to other members, and replays the commands that follow. So the machine needs no sync, no log and
 * no recovery of its own.
 *
 * <p>A trouble with the disk must never become a reply, or replicas would differ. Any method may throw {@link
 * DamagedStateException}, or anything whose cause is a {@code DiskFullException}. Hedgerow then closes the machine, and
 * makes a new one when it has mended the trouble.
 *
 * <p>{@link #snapshot} and {@link #restore} serve backups, clusters at format level 1, and members whose machine is in
 * memory. Only an instance that has just been opened empty is restored, and a {@link Snapshot} may be written after its
 * machine has been closed, when it should throw. {@link #durablePosition} is not asked.
 */
public interface DiskStateMachine extends StateMachine {
    /**
     * Opens the state. It is called once, before any command, query or snapshot.
     *
     * @param checkpoint the state to begin from, if any. Link its files into {@code work}, or copy those that will be
     *     changed; it may be deleted once this returns.
     * @param work an empty folder, which is the machine's until it is closed
     * @return the position that {@link #endBatch} had last been given in that state; 0 with no checkpoint
     */
    long open(Optional<Folder> checkpoint, Folder work) throws IOException;

    /**
     * Ends a run of commands, before any of them is answered and before any query. It also follows {@link #restore}. Keep
     * the position with the state.
     */
    void endBatch(long position) throws IOException;

    /**
     * Writes out what it can of the next checkpoint, so that {@link #checkpoint} is quick. Alone of all methods, it is called
     * on a background thread while commands go on.
     */
    default void prepareCheckpoint() throws IOException {}

    /**
     * Fills an empty folder with the state as of the last {@link #endBatch}. Commands wait meanwhile. Link the files that
     * have not changed, since only new ones cost anything.
     */
    void checkpoint(Folder target) throws IOException;
}
