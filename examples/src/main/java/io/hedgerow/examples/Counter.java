package io.hedgerow.examples;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Result;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A state machine that adds each command, a number of eight bytes, to a total. */
public final class Counter implements StateMachine {
    private long total;

    public static byte[] encode(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    public static long decode(Result result) {
        return ByteBuffer.wrap(result.reply()).getLong();
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        // Throwing would halt the replica, so a command of the wrong size just adds nothing.
        if (command.remaining() == Long.BYTES) total += command.getLong();
        return encode(total);
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return encode(total);
    }

    @Override
    public Snapshot snapshot() {
        byte[] frozen = encode(total);
        return out -> out.write(frozen);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        total = new DataInputStream(in).readLong();
    }
}
