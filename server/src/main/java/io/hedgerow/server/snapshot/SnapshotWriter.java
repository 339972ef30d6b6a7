package io.hedgerow.server.snapshot;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.MessageLite;
import com.google.protobuf.UnsafeByteOperations;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.server.proto.AuthState;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.Role;
import io.hedgerow.server.proto.StoredLease;
import io.hedgerow.server.proto.User;
import io.hedgerow.server.snapshot.BoltPages.Row;
import io.hedgerow.server.snapshot.ExternalSort.Item;
import io.hedgerow.server.snapshot.Schema.Revision;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Makes the file that etcd would save if it held a store and had just been compacted. etcd's file is ordered by revision
 * and a store by key, so the versions' addresses are sorted first; their values are read only as they are sent.
 */
public final class SnapshotWriter implements AutoCloseable {
    /** About how much a writer holds, beside its {@linkplain #largestNodeBytes largest node}. */
    public static final int MEMORY_BYTES = 2 << 20;

    private static final int PIECE_BYTES = 256 * 1024;

    /** The index of a version that is not in the store. */
    private static final long MARKER = Long.MAX_VALUE;

    /** A store that does not change. */
    public interface Source {
        long revision();

        AuthState auth();

        /** In the order of their ids. */
        List<Lease> leases();

        /** Shows every key, and every deletion of the newest revision, in any order. */
        void outline(Consumer<Outline> visitor);

        /** The whole of a version that was shown. */
        KeyValue entry(long modRevision, long index);
    }

    /**
     * A version without its value. That of a deletion is 0.
     *
     * @param index tells it from the others of its revision, and orders them
     */
    public record Outline(KeyValue bare, int valueLength, long index) {}

    private final Source source;
    private final ExternalSort versions;
    private final BoltPages pages;
    private final MessageDigest digest = Sha256.start();
    private final long largestNodeBytes;
    private ByteString unsent;
    private long remaining;
    private boolean ended;

    /**
     * Reads the outline of every key.
     *
     * @param scratch where a large store's addresses may be sorted, at 24 bytes each; the first that has room is used
     */
    public SnapshotWriter(Source source, List<Path> scratch) throws IOException {
        this.source = source;
        versions = ExternalSort.of(this::listVersions, scratch);
        try {
            BoltPages plan = new BoltPages(buckets());
            while (plan.next() != null) remaining = plan.bytes();
            unsent = plan.head();
            largestNodeBytes = plan.largestNodeBytes();
        } catch (RuntimeException failure) {
            versions.close();
            throw failure;
        }
        pages = new BoltPages(buckets());
    }

    /** The next piece. The last is the checksum alone, and after it they are empty. */
    public ByteString next() {
        if (remaining == 0) {
            ByteString last = ended ? ByteString.EMPTY : ByteString.copyFrom(digest.digest());
            ended = true;
            return last;
        }
        byte[] piece = new byte[(int) Math.min(PIECE_BYTES, remaining)];
        for (int filled = 0; filled < piece.length; ) {
            if (unsent.isEmpty()) unsent = nextNode();
            int taken = Math.min(unsent.size(), piece.length - filled);
            unsent.substring(0, taken).copyTo(piece, filled);
            unsent = unsent.substring(taken);
            filled += taken;
        }
        digest.update(piece);
        remaining -= piece.length;
        return UnsafeByteOperations.unsafeWrap(piece);
    }

    /** How many bytes are still to come before the checksum. */
    public long remaining() {
        return remaining;
    }

    /** The most that is held between two pieces. It follows from the largest value. */
    public long largestNodeBytes() {
        return largestNodeBytes;
    }

    @Override
    public void close() {
        versions.close();
    }

    private ByteString nextNode() {
        Supplier<byte[]> node = pages.next();
        if (node == null) throw new IllegalStateException("the snapshot is shorter than it was laid out");
        return UnsafeByteOperations.unsafeWrap(node.get());
    }

    /** An item is a revision, an index, and the length of the row's value, which is complemented for a deletion. */
    private void listVersions(Consumer<Item> items) {
        long[] newest = {1};
        source.outline(version -> {
            KeyValue bare = version.bare();
            int bytes = bare.getVersion() == 0 ? ~deletionOf(bare).getSerializedSize() : sizeOf(version);
            items.accept(new Item(bare.getModRevision(), version.index(), bytes));
            newest[0] = Math.max(newest[0], bare.getModRevision());
        });
        // etcd's tools take the last row's revision for the store's. No client sees the empty key deleted.
        if (newest[0] < source.revision()) items.accept(new Item(source.revision(), MARKER, ~0));
    }

    private static int sizeOf(Outline version) {
        int length = version.valueLength();
        if (length == 0) return version.bare().getSerializedSize();
        int prefix = CodedOutputStream.computeUInt32Size(KeyValue.VALUE_FIELD_NUMBER, length);
        return version.bare().getSerializedSize() + prefix + length;
    }

    private static KeyValue deletionOf(KeyValue entry) {
        return KeyValue.newBuilder().setKey(entry.getKey()).build();
    }

    private SortedMap<String, Iterable<Row>> buckets() {
        SortedMap<String, Iterable<Row>> buckets = new TreeMap<>();
        AuthState auth = source.auth();
        for (String name : Schema.OF_THE_CLUSTER) buckets.put(name, List.of());
        buckets.put(Schema.KEYS, KeyRows::new);
        buckets.put(Schema.LEASES, this::leaseRows);
        buckets.put(Schema.META, compactions());
        buckets.put(
                Schema.AUTH,
                List.of(
                        setting(Schema.AUTH_ENABLED, new byte[] {(byte) (auth.getEnabled() ? 1 : 0)}),
                        setting(Schema.AUTH_REVISION, Schema.number(auth.getRevision()))));
        // Early releases of etcd 3.4 panic at a user who has no options.
        List<User> users = auth.getUsersList().stream()
                .map(user -> user.toBuilder().setOptions(user.getOptions()).build())
                .toList();
        buckets.put(Schema.USERS, byName(users, User::getName));
        buckets.put(Schema.ROLES, byName(auth.getRolesList(), Role::getName));
        return buckets;
    }

    /** Without these, etcd would answer reads and watches of the past from a history that the file lacks. */
    private List<Row> compactions() {
        if (source.revision() == 1) return List.of();
        byte[] revision = new Revision(source.revision(), 0, false).encode();
        return List.of(setting(Schema.FINISHED_COMPACTION, revision), setting(Schema.SCHEDULED_COMPACTION, revision));
    }

    private static Row setting(String name, byte[] value) {
        return Row.of(name.getBytes(StandardCharsets.US_ASCII), ByteString.copyFrom(value));
    }

    private static <T extends MessageLite> List<Row> byName(List<T> records, Function<T, ByteString> name) {
        return records.stream()
                .map(record -> Row.of(name.apply(record).toByteArray(), record.toByteString()))
                .sorted(Comparator.comparing(Row::key, Arrays::compareUnsigned))
                .toList();
    }

    /** As bytes, the negative ids come last. */
    private Iterator<Row> leaseRows() {
        List<Lease> leases = source.leases();
        int negative = (int) leases.stream().takeWhile(lease -> lease.id() < 0).count();
        return IntStream.range(0, leases.size())
                .mapToObj(place -> leaseRow(leases.get((negative + place) % leases.size())))
                .iterator();
    }

    private static Row leaseRow(Lease lease) {
        Duration life = lease.timeToLive();
        StoredLease stored = StoredLease.newBuilder()
                .setId(lease.id())
                .setSeconds(life.plusSeconds(1).minusNanos(1).toSeconds())
                .build();
        return Row.of(Schema.number(lease.id()), stored.toByteString());
    }

    private final class KeyRows implements Iterator<Row> {
        private final Iterator<Item> items = versions.iterator();
        private Revision last = new Revision(0, 0, false);

        @Override
        public boolean hasNext() {
            return items.hasNext();
        }

        @Override
        public Row next() {
            Item item = items.next();
            boolean isDeletion = item.third() < 0;
            last = new Revision(item.first(), item.first() == last.main() ? last.sub() + 1 : 0, isDeletion);
            if (item.second() == MARKER) return Row.of(last.encode(), ByteString.EMPTY);
            return new Row(last.encode(), (int) (isDeletion ? ~item.third() : item.third()), () -> {
                KeyValue entry = source.entry(item.first(), item.second());
                return (isDeletion ? deletionOf(entry) : entry).toByteString();
            });
        }
    }
}
