package io.hedgerow.lab.load;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.collections.Long2ObjectHashMap;

/** Stores the values of a {@link Workload} in a hash table. A query of any content gives the count of commands. */
public final class KeyValueMachine implements StateMachine {
    private static final byte[] DONE = {};
    private static final byte[] MALFORMED = {-1};

    private final Long2ObjectHashMap<byte[]> values = new Long2ObjectHashMap<>();
    private final AtomicLong applied = new AtomicLong();
    private final AtomicInteger openSnapshots = new AtomicInteger();

    /** How many commands this state reflects. For any thread. */
    public long applied() {
        return applied.get();
    }

    /** Applies a command without moving its buffer's position. */
    public byte[] apply(ByteBuffer command) {
        int start = command.position();
        int length = command.remaining() - Workload.HEADER_BYTES;
        if (length < 0 || command.get(start) != Workload.PUT) return MALFORMED;
        long key = command.getLong(start + 1);
        byte[] value = values.get(key);
        // An open snapshot shares the arrays, so they are overwritten only while there is none.
        if (value == null || value.length != length || openSnapshots.get() > 0) {
            value = new byte[length];
            values.put(key, value);
        }
        command.get(start + Workload.HEADER_BYTES, value);
        applied.lazySet(applied.get() + 1);
        return DONE;
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        return apply(command);
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return ByteBuffer.allocate(Long.BYTES).putLong(applied()).array();
    }

    @Override
    public Snapshot snapshot() {
        return new Frozen();
    }

    @Override
    public void restore(InputStream stream) throws IOException {
        DataInputStream in = new DataInputStream(stream);
        long commands = in.readLong();
        values.clear();
        for (int left = in.readInt(); left > 0; left--) {
            long key = in.readLong();
            byte[] value = new byte[in.readInt()];
            in.readFully(value);
            values.put(key, value);
        }
        applied.set(commands);
    }

    private final class Frozen implements Snapshot {
        private final long commands = applied();
        private final long[] keys = new long[values.size()];
        private final List<byte[]> contents = new ArrayList<>(keys.length);

        Frozen() {
            openSnapshots.incrementAndGet();
            values.forEachLong((key, value) -> {
                keys[contents.size()] = key;
                contents.add(value);
            });
        }

        @Override
        public void writeTo(OutputStream stream) throws IOException {
            DataOutputStream out = new DataOutputStream(stream);
            out.writeLong(commands);
            out.writeInt(keys.length);
            for (int i = 0; i < keys.length; i++) {
                out.writeLong(keys[i]);
                out.writeInt(contents.get(i).length);
                out.write(contents.get(i));
            }
        }

        @Override
        public void close() {
            openSnapshots.decrementAndGet();
        }
    }
}
