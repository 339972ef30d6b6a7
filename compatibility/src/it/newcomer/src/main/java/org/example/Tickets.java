package org.example;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.NullMarked;

/** Hands out each number once. */
@NullMarked
final class Tickets implements StateMachine {
    private long last;

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        last++;
        return query(command);
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return ByteBuffer.allocate(Long.BYTES).putLong(last).array();
    }

    @Override
    public Snapshot snapshot() {
        long frozen = last;
        return out -> new DataOutputStream(out).writeLong(frozen);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        last = new DataInputStream(in).readLong();
    }
}
