package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.StoreException;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.function.LongConsumer;

/**
 * A {@link State} as a stream: the format's version, and then blocks, each after its length. They hold the counters,
 * the leases, the history, and the keys that are older than the history. Each version of a key is written once, so a
 * restored state shares as much memory as the original did.
 */
final class SnapshotFormat {
    private static final int VERSION = 1;
    private static final int BLOCK_BYTES = 64 * 1024;

    /** Where the version that an event replaced is found. The order of the constants is part of the format. */
    private enum Previous {
        NOWHERE,
        NEXT_IN_STREAM,
        EARLIER_EVENT
    }

    private SnapshotFormat() {}

    static void write(State state, OutputStream stream) throws IOException {
        BlockWriter blocks = new BlockWriter(stream);
        History history = state.history();
        Output header =
                blocks.next().number(state.commands()).number(state.revision()).number(state.compacted());
        header.number(state.bytes()).number(state.alarm()).number(state.loader());
        header.number(history.firstRevision()).number(state.leases().size()).number(history.size());
        for (LeaseState lease : state.leases())
            blocks.next().lease(lease.lease()).number(lease.renewal()).number(lease.ageMillis());
        for (int index = 0; index < history.size(); index++) {
            KeyValue previous = history.get(index).previous();
            Output out = blocks.next().entry(history.get(index).entry());
            if (previous == null) out.constant(Previous.NOWHERE);
            else if (previous.modRevision() >= history.firstRevision()) out.constant(Previous.EARLIER_EVENT);
            else out.constant(Previous.NEXT_IN_STREAM).entry(previous);
        }
        for (KeyValue entry : state.keys()) {
            if (entry.modRevision() < history.firstRevision()) blocks.next().optionalEntry(entry);
        }
        blocks.next().optionalEntry(null);
        blocks.flush();
    }

    /** {@code progress} is told now and then about how many bytes the new state takes so far. */
    static State read(InputStream stream, LongConsumer progress) throws IOException {
        try {
            return read(new BlockReader(stream, progress));
        } catch (StoreException malformed) {
            throw new IOException("the key-value snapshot is malformed", malformed);
        }
    }

    private static State read(BlockReader blocks) throws IOException {
        Input header = blocks.next();
        long commands = header.number();
        long revision = header.number();
        long compacted = header.number();
        long bytes = header.number();
        long alarm = header.number();
        long loader = header.number();
        History history = History.startingAt(header.number());
        long leaseCount = header.number();
        long eventCount = header.number();

        Tree<Long, LeaseState> leases = Tree.byNumber();
        for (long done = 0; done < leaseCount; done++) {
            blocks.built += Edit.LEASE_OVERHEAD;
            Input in = blocks.next();
            Lease lease = in.lease();
            leases = leases.with(lease.id(), new LeaseState(lease, in.number(), in.number(), Tree.byBytes()));
        }
        Tree<Bytes, KeyValue> keys = Tree.byBytes();
        for (long done = 0; done < eventCount; done++) {
            Event event = readEvent(blocks, keys);
            history = history.append(Change.of(event));
            blocks.built += Edit.EVENT_OVERHEAD + (event.isDeletion() ? 0 : Edit.sizeOf(event.entry()));
            keys = event.isDeletion() ? keys.without(event.key()) : keys.with(event.key(), event.entry());
        }
        for (KeyValue old = blocks.next().optionalEntry();
                old != null;
                old = blocks.next().optionalEntry()) {
            keys = keys.with(old.key(), old);
            blocks.built += Edit.sizeOf(old);
        }
        if (loader < 0) throw Input.malformed();
        long hash = 0;
        for (KeyValue entry : keys) hash += Hashes.of(entry);
        for (LeaseState lease : leases) hash += Hashes.of(lease);
        return new State(
                commands, revision, compacted, keys, history, attach(keys, leases), bytes, alarm, loader, hash);
    }

    private static Event readEvent(BlockReader blocks, Tree<Bytes, KeyValue> keys) throws IOException {
        Input in = blocks.next();
        KeyValue entry = in.entry();
        return switch (in.constant(Previous.values())) {
            case NOWHERE -> new Event(entry, null);
            case NEXT_IN_STREAM -> {
                KeyValue previous = in.entry();
                blocks.built += Edit.sizeOf(previous);
                yield new Event(entry, previous);
            }
            case EARLIER_EVENT -> new Event(entry, keys.get(entry.key()));
        };
    }

    private static Tree<Long, LeaseState> attach(Tree<Bytes, KeyValue> keys, Tree<Long, LeaseState> bare) {
        Tree<Long, LeaseState> leases = bare;
        for (KeyValue entry : keys) {
            if (entry.lease() == 0) continue;
            LeaseState lease = leases.get(entry.lease());
            if (lease == null) throw Input.malformed();
            leases = leases.with(entry.lease(), lease.withKeys(lease.keys().with(entry.key(), entry.key())));
        }
        return leases;
    }

    private static final class BlockWriter {
        private final DataOutputStream stream;
        private final Output block = new Output();

        BlockWriter(OutputStream target) throws IOException {
            stream = new DataOutputStream(target);
            stream.writeInt(VERSION);
        }

        /** Where to write the next item. No item spans two blocks. */
        Output next() throws IOException {
            if (block.size() >= BLOCK_BYTES) flush();
            return block;
        }

        void flush() throws IOException {
            stream.writeInt(block.size());
            stream.write(block.take());
        }
    }

    private static final class BlockReader {
        private final DataInputStream stream;
        private final LongConsumer progress;
        private Input block = new Input(ByteBuffer.allocate(0));

        /** What the items that were read take on the heap. */
        long built;

        BlockReader(InputStream source, LongConsumer progress) throws IOException {
            this.progress = progress;
            stream = new DataInputStream(source);
            int version = stream.readInt();
            if (version != VERSION) {
                throw new IOException(
                        "the key-value snapshot has format " + version + ", and this release reads " + VERSION);
            }
        }

        Input next() throws IOException {
            if (!block.hasMore()) {
                progress.accept(built);
                int length = stream.readInt();
                if (length <= 0) throw Input.malformed();
                byte[] bytes = stream.readNBytes(length); // grows with what is there, not with the length
                if (bytes.length < length) throw Input.malformed();
                block = new Input(ByteBuffer.wrap(bytes));
            }
            return block;
        }
    }
}
