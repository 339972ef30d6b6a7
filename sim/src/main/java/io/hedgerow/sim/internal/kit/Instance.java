package io.hedgerow.sim.internal.kit;

import io.hedgerow.api.DiskStateMachine;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;

/** One state machine, called as a replica would call it. Whatever the machine throws is passed on. */
public final class Instance {
    private static final long HISTORY = 1;

    private final StateMachine machine;
    private final boolean ownDisk;
    private final int version;
    private boolean closed;

    public Instance(StateMachine machine) {
        this.machine = Objects.requireNonNull(machine, "the factory returned null");
        if (machine instanceof DiskStateMachine) {
            throw new IllegalArgumentException(
                    "the test kit has no folders to give a DiskStateMachine; run it in a SimulatedCluster");
        }
        long saved = machine.durablePosition(HISTORY);
        if (saved > 0) {
            throw new IllegalArgumentException("a new machine has saved position " + saved
                    + " already; have the factory give each one an empty directory");
        }
        ownDisk = saved != StateMachine.NO_DISK;
        version = machine.version();
        if (version < 1) throw new IllegalArgumentException("versions count from 1, but the machine has " + version);
    }

    public StateMachine machine() {
        return machine;
    }

    /** The newest version that the machine knows. */
    public int version() {
        return version;
    }

    public Applied apply(Step step) {
        return apply(step, ByteBuffer.wrap(step.command()).asReadOnlyBuffer());
    }

    Applied apply(Step step, ByteBuffer command) {
        StandaloneContext context = new StandaloneContext(step, ownDisk);
        byte[] reply = Objects.requireNonNull(machine.apply(command, context), "the reply is null");
        return new Applied(reply, context.end());
    }

    public byte[] query(byte[] query) {
        return Objects.requireNonNull(machine.query(ByteBuffer.wrap(query).asReadOnlyBuffer()), "the reply is null");
    }

    public byte[] save() {
        return write(machine.snapshot());
    }

    /** Writes a view out, and releases it. */
    static byte[] write(Snapshot view) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            view.writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            view.close();
        }
        return out.toByteArray();
    }

    public void restore(byte[] snapshot) {
        try {
            machine.restore(new ByteArrayInputStream(snapshot));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Closes the machine, unless that has been done. */
    public void close() {
        if (closed) return;
        closed = true;
        machine.close();
    }
}
