package io.hedgerow.lab.testbed;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Conflicts;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Declares that a write conflicts only with other writes to its key, and leaves the rest to another machine. */
record KeyedMachine(StateMachine inner) implements StateMachine {
    /** A command's key follows its operation byte. */
    private static final int KEY_AT = 1;

    static void setKey(byte[] command, long key) {
        ByteBuffer.wrap(command).putLong(KEY_AT, key);
    }

    @Override
    public Conflicts conflicts(ByteBuffer command) {
        return Conflicts.onKey(command.getLong(command.position() + KEY_AT));
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        return inner.apply(command, context);
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return inner.query(query);
    }

    @Override
    public Snapshot snapshot() {
        return inner.snapshot();
    }

    @Override
    public void restore(InputStream in) throws IOException {
        inner.restore(in);
    }
}
