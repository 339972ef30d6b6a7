package io.hedgerow.lab.testbed;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Only counts its commands. Applying takes no simulated time, so more work would only slow the simulation. */
public final class CountingMachine implements StateMachine {
    private static final byte[] DONE = {};

    private long applied;

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        applied++;
        return DONE;
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return ByteBuffer.allocate(Long.BYTES).putLong(applied).array();
    }

    @Override
    public Snapshot snapshot() {
        long frozen = applied;
        return out -> new DataOutputStream(out).writeLong(frozen);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        applied = new DataInputStream(in).readLong();
    }
}
