package io.hedgerow.internal.group.apply;

import io.hedgerow.api.DiskStateMachine;
import io.hedgerow.api.Folder;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.checkpoint.Checkpoints;
import io.hedgerow.internal.storage.Manifest;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One of a group's state machines. If it keeps its state on disk, this opens it, and replaces it by a new instance whenever
 * that state is replaced. It belongs to the apply thread, except for {@link #prepareCheckpoint}.
 */
final class HostedMachine {
    private final int index;
    private final Supplier<StateMachine> factory;
    private final Checkpoints checkpoints;
    private final Consumer<String> onDamage;
    private StateMachine machine;
    /** The machine, while it is on disk and open. Changed under this object's lock. */
    private @Nullable DiskStateMachine open;

    private boolean hasWorkFolder;

    HostedMachine(int index, Supplier<StateMachine> factory, Checkpoints checkpoints, Consumer<String> onDamage) {
        this.index = index;
        this.factory = factory;
        this.checkpoints = checkpoints;
        this.onDamage = onDamage;
        machine = factory.get();
    }

    StateMachine get() {
        return machine;
    }

    boolean isOnDisk() {
        return machine instanceof DiskStateMachine;
    }

    /** Opens a machine on disk with no state. */
    void openEmpty() throws IOException {
        if (isOnDisk()) open(Optional.empty(), 0);
    }

    void open(Manifest checkpoint, long position) throws IOException {
        open(Optional.of(checkpoints.lend(checkpoint, onDamage)), position);
    }

    private void open(Optional<Folder> checkpoint, long position) throws IOException {
        if (hasWorkFolder) {
            close();
            machine = factory.get();
        }
        if (!(machine instanceof DiskStateMachine onDisk)) {
            throw new IllegalStateException(
                    "its snapshot holds a checkpoint, but its state machine is now one in memory."
                            + " Go back to the machine on disk, or start this member empty to copy the state from another");
        }
        hasWorkFolder = true;
        long found = onDisk.open(checkpoint, checkpoints.newWork(index, onDamage));
        // Commands would be applied twice, or never.
        if (found != position)
            throw new IllegalStateException(
                    "the state machine opened at position " + found + ", and not at " + position);
        synchronized (this) {
            open = onDisk;
        }
    }

    void endBatch(long position) throws IOException {
        if (open != null) open.endBatch(position);
    }

    /** For the snapshot writer. The lock keeps the machine from being closed meanwhile. */
    synchronized void prepareCheckpoint() throws IOException {
        if (open != null) open.prepareCheckpoint();
    }

    void checkpoint(long id) throws IOException {
        Objects.requireNonNull(open).checkpoint(checkpoints.create(id, index, onDamage));
    }

    void close() throws IOException {
        synchronized (this) {
            open = null;
        }
        machine.close();
        if (hasWorkFolder) checkpoints.deleteWork(index);
    }
}
