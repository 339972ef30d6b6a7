package io.hedgerow.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** The fixtures' machine for what goes wrong. It has no state, gives one fixed reply, and cannot take {@link #POISON}. */
record Awkward(String reply, int version) implements StateMachine {
    static final String POISON = "poison";

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        if (UTF_8.decode(command).toString().equals(POISON)) throw new IllegalStateException(POISON);
        return reply.getBytes(UTF_8);
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return reply.getBytes(UTF_8);
    }

    @Override
    public Snapshot snapshot() {
        return out -> {};
    }

    @Override
    public void restore(InputStream in) {}
}
