package io.hedgerow.kv.internal;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.kv.internal.codec.AccountFormat;
import io.hedgerow.kv.internal.codec.Input;
import io.hedgerow.kv.internal.codec.Output;
import io.hedgerow.kv.internal.rows.Address;
import io.hedgerow.kv.internal.rows.Change;
import io.hedgerow.kv.internal.rows.Head;
import io.hedgerow.kv.internal.rows.RowWriter;
import io.hedgerow.kv.internal.rows.Scan;
import io.hedgerow.kv.internal.rows.Tables;
import io.hedgerow.kv.internal.tree.Tree;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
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
 * the leases, the history, and the keys that are older than the history. Each version of a key is written once.
 * Release 1.0.0 reads and writes the same bytes, until there are accounts: version 2 has those after the counters.
 */
final class SnapshotFormat {
    private static final int WITHOUT_ACCOUNTS = 1;
    private static final int WITH_ACCOUNTS = 2;
    private static final int BLOCK_BYTES = 64 * 1024;

    /** Where the version that an event replaced is found. The order of the constants is part of the format. */
    private enum Previous {
        NOWHERE,
        NEXT_IN_STREAM,
        EARLIER_EVENT
    }

    private SnapshotFormat() {}

    /** The state must be held. */
    static void write(State state, OutputStream stream) throws IOException {
        boolean hasAccounts = state.accounts().wereUsed();
        BlockWriter blocks = new BlockWriter(stream, hasAccounts ? WITH_ACCOUNTS : WITHOUT_ACCOUNTS);
        Counters counters = state.counters();
        Output header = blocks.next()
                .number(counters.commands)
                .number(counters.revision)
                .number(counters.compacted);
        header.number(counters.bytes).number(counters.alarm).number(counters.loader);
        header.number(counters.firstRevision).number(state.leases().size()).number(counters.events());
        if (hasAccounts) AccountFormat.write(header, state.accounts());
        for (LeaseState lease : state.leases()) lease.writeTo(blocks.next());
        writeEvents(state, blocks);
        long digest = 0;
        try (Scan<Head> heads = state.tables().heads(KeyRange.ALL, Tables.NEWEST)) {
            for (Head head = heads.next(); head != null; head = heads.next()) {
                digest += head.hash();
                if (head.bare().modRevision() < counters.firstRevision)
                    blocks.next().optionalEntry(state.tables().entry(head));
            }
        }
        Contents.requireDigest(state, digest);
        blocks.next().optionalEntry(null);
        blocks.flush();
    }

    private static void writeEvents(State state, BlockWriter blocks) throws IOException {
        long missing = state.counters().events();
        try (Scan<Change> changes = state.tables().changes(Address.startOf(state.firstRevision()), state.revision())) {
            for (Change change = changes.next(); change != null; change = changes.next()) {
                Address previous = change.revision() > state.compacted() ? change.previous() : null;
                Output out = blocks.next().entry(change.entry());
                if (previous == null) out.constant(Previous.NOWHERE);
                else if (previous.revision() >= state.firstRevision()) out.constant(Previous.EARLIER_EVENT);
                else out.constant(Previous.NEXT_IN_STREAM).entry(state.tables().entry(change.key(), previous));
                missing--;
            }
        }
        if (missing != 0) throw new DamagedStateException("the key-value store lacks " + missing + " events", null);
    }

    /**
     * Fills a writer that has no rows.
     *
     * @param progress is told now and then how many bytes the quota counts so far
     * @return a closed edit, for its counters and leases
     */
    static Edit read(InputStream stream, RowWriter writer, LongConsumer progress) throws IOException {
        try (Edit edit = new Edit(new Counters(), Tree.byNumber(), writer)) {
            read(
                    new BlockReader(stream, () -> {
                        writer.flushIfLarge();
                        progress.accept(edit.after().bytes);
                    }),
                    edit);
            return edit;
        } catch (StoreException malformed) {
            throw new IOException("the key-value snapshot is malformed", malformed);
        }
    }

    private static void read(BlockReader blocks, Edit edit) throws IOException {
        Input header = blocks.next();
        Counters counters = edit.after();
        counters.commands = header.number();
        long revision = header.number();
        counters.compacted = header.number();
        long bytes = header.number();
        counters.alarm = header.number();
        counters.loader = header.number();
        counters.firstRevision = header.number();
        long leaseCount = header.number();
        long eventCount = header.number();
        if (blocks.version == WITH_ACCOUNTS) counters.setAccounts(AccountFormat.read(header));
        if (counters.loader < 0 || counters.firstRevision < 0 || counters.compacted < -1) throw Input.malformed();
        for (long done = 0; done < leaseCount; done++) {
            edit.setLease(LeaseState.read(blocks.next()));
            counters.bytes += Quota.LEASE_OVERHEAD;
        }
        for (long done = 0; done < eventCount; done++) readEvent(blocks.next(), edit);
        for (KeyValue old = blocks.next().optionalEntry();
                old != null;
                old = blocks.next().optionalEntry()) carry(old, edit);
        if (revision < counters.revision
                || !edit.tables().allAttachedTo(id -> edit.leases().get(id) != null)) throw Input.malformed();
        counters.revision = revision;
        counters.bytes = bytes;
    }

    private static void readEvent(Input in, Edit edit) {
        KeyValue entry = in.entry();
        Counters counters = edit.after();
        if (entry.modRevision() < Math.max(counters.revision, counters.firstRevision)) throw Input.malformed();
        Previous where = in.constant(Previous.values());
        if (where == Previous.NEXT_IN_STREAM) {
            KeyValue older = in.entry();
            if (!older.key().equals(entry.key())) throw Input.malformed();
            carry(older, edit);
        }
        Head previous = edit.tables().head(entry.key());
        // An event at the compaction shows no previous version, even if it follows another change of its key.
        boolean showsPrevious = previous != null && entry.modRevision() > counters.compacted;
        if (showsPrevious == (where == Previous.NOWHERE)) throw Input.malformed();
        edit.append(entry, previous);
    }

    private static void carry(KeyValue old, Edit edit) {
        if (old.modRevision() >= edit.after().firstRevision) throw Input.malformed();
        edit.carry(old);
    }

    private static final class BlockWriter {
        private final DataOutputStream stream;
        private final Output block = new Output();

        BlockWriter(OutputStream target, int version) throws IOException {
            stream = new DataOutputStream(target);
            stream.writeInt(version);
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
        private final Runnable betweenBlocks;
        private final int version;
        private Input block = new Input(ByteBuffer.allocate(0));

        BlockReader(InputStream source, Runnable betweenBlocks) throws IOException {
            this.betweenBlocks = betweenBlocks;
            stream = new DataInputStream(source);
            version = stream.readInt();
            if (version != WITHOUT_ACCOUNTS && version != WITH_ACCOUNTS) {
                throw new IOException("the key-value snapshot has format " + version + ", and this release reads up to "
                        + WITH_ACCOUNTS);
            }
        }

        Input next() throws IOException {
            if (!block.hasMore()) {
                betweenBlocks.run();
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
