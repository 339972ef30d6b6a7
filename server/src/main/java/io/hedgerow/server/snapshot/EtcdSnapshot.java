package io.hedgerow.server.snapshot;

import io.hedgerow.server.proto.AuthState;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.Part;
import io.hedgerow.server.proto.Role;
import io.hedgerow.server.proto.StoredLease;
import io.hedgerow.server.proto.User;
import io.hedgerow.server.snapshot.ExternalSort.Item;
import io.hedgerow.server.snapshot.Schema.Revision;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * etcd's database, with or without the checksum that a snapshot ends in. It holds the history in the order of time, so
 * which versions are the newest is worked out first. That leaves one bit in memory for each version, and the leases.
 */
final class EtcdSnapshot implements SavedStore {
    /** etcd tells a file with a checksum by what is left over from a multiple of this. */
    private static final int SECTOR_BYTES = 512;

    private interface ChangeVisitor {
        /** Takes a change, and its serial number in the file. */
        void accept(int serial, Revision revision, KeyValue entry) throws IOException;
    }

    private final boolean hasChecksum;
    private final BoltReader database;
    private final AuthState auth;
    private final Map<Long, Long> secondsByLease = new LinkedHashMap<>();
    private final BitSet newest = new BitSet();
    private final BitSet withUnknownLease = new BitSet();
    private long revision = 1;

    EtcdSnapshot(FileChannel file, boolean allowNoChecksum, List<Path> scratch) throws IOException {
        long leftOver = file.size() % SECTOR_BYTES;
        hasChecksum = leftOver == Sha256.BYTES;
        if (hasChecksum) Sha256.verify(file);
        else if (leftOver != 0) throw new DamagedFileException("no snapshot has " + file.size() + " bytes");
        database = new BoltReader(file, file.size() - leftOver);
        if (!database.has(Schema.KEYS) || !database.has(Schema.META))
            throw new DamagedFileException("it lacks etcd's buckets, so it may be another program's bbolt file");
        if (!hasChecksum && !allowNoChecksum) {
            throw new DamagedFileException(
                    "it ends in no checksum. If it was copied from etcd's data directory, add --allow-no-checksum");
        }
        auth = authOf(database);
        readLeases();
        readCompactions();
        findNewest(scratch);
    }

    static AuthState authOf(BoltReader database) throws IOException {
        AuthState.Builder auth = AuthState.newBuilder();
        Map<String, ByteBuffer> settings = rowsOf(database, Schema.AUTH);
        ByteBuffer enabled = settings.get(Schema.AUTH_ENABLED);
        if (enabled != null) auth.setEnabled(ofLength(1, enabled).get(0) != 0);
        ByteBuffer revision = settings.get(Schema.AUTH_REVISION);
        if (revision != null) auth.setRevision(ofLength(Long.BYTES, revision).getLong(0));
        database.forEach(Schema.USERS, (name, user) -> auth.addUsers(User.parseFrom(user)));
        database.forEach(Schema.ROLES, (name, role) -> auth.addRoles(Role.parseFrom(role)));
        return auth.build();
    }

    /** The rows of a small bucket, with their numbers big-endian. */
    private static Map<String, ByteBuffer> rowsOf(BoltReader database, String bucket) throws IOException {
        Map<String, ByteBuffer> rows = new HashMap<>();
        database.forEach(bucket, (key, value) -> rows.put(new String(key, StandardCharsets.ISO_8859_1), value.slice()));
        return rows;
    }

    private static ByteBuffer ofLength(int bytes, ByteBuffer setting) throws DamagedFileException {
        if (setting.limit() != bytes) throw new DamagedFileException("it has a malformed setting of auth");
        return setting;
    }

    private void readLeases() throws IOException {
        database.forEach(Schema.LEASES, (key, value) -> {
            StoredLease lease = StoredLease.parseFrom(value);
            if (lease.getId() == 0 || !ByteBuffer.wrap(key).equals(ByteBuffer.wrap(Schema.number(lease.getId()))))
                throw new DamagedFileException("it has a lease under the wrong id");
            secondsByLease.put(lease.getId(), lease.getSeconds());
        });
    }

    /** A compaction may have removed every trace of the last revisions, if they only deleted. */
    private void readCompactions() throws IOException {
        Map<String, ByteBuffer> meta = rowsOf(database, Schema.META);
        for (String name : List.of(Schema.FINISHED_COMPACTION, Schema.SCHEDULED_COMPACTION)) {
            ByteBuffer compacted = meta.get(name);
            if (compacted != null)
                revision = Math.max(revision, Revision.decode(compacted).main());
        }
    }

    /** Sorting brings each key's changes together. 128 bits of a key's SHA-256 stand for it, since it may be long. */
    private void findNewest(List<Path> scratch) throws IOException {
        try (ExternalSort changes = ExternalSort.of(this::survey, scratch)) {
            Item previous = null;
            for (Item change : changes) {
                if (previous != null && previous.first() == change.first() && previous.second() == change.second())
                    newest.clear((int) previous.third());
                previous = change;
            }
        }
        withUnknownLease.and(newest);
    }

    /** Checks every change, and takes each put for its key's newest until a later change is found. */
    private void survey(Consumer<Item> changes) throws IOException {
        MessageDigest digest = Sha256.start();
        forEachChange((serial, at, entry) -> {
            revision = Math.max(revision, at.main());
            // A change with no key only marks its revision, as after 'etcdutl snapshot restore --bump-revision'.
            if (entry.getKey().isEmpty() && entry.getVersion() == 0) return;
            if (!at.isDeletion()) {
                if (entry.getKey().isEmpty() || entry.getModRevision() != at.main() || entry.getVersion() <= 0)
                    throw new DamagedFileException("it has a malformed key at revision " + at.main());
                newest.set(serial);
                if (entry.getLease() != 0 && !secondsByLease.containsKey(entry.getLease()))
                    withUnknownLease.set(serial);
            }
            digest.update(entry.getKey().asReadOnlyByteBuffer());
            ByteBuffer hash = ByteBuffer.wrap(digest.digest());
            changes.accept(new Item(hash.getLong(), hash.getLong(), serial));
        });
    }

    private void forEachChange(ChangeVisitor visitor) throws IOException {
        int[] serial = {0};
        database.forEach(Schema.KEYS, (key, value) -> {
            if (serial[0] == Integer.MAX_VALUE)
                throw new IOException("the snapshot has too much history: compact etcd");
            visitor.accept(serial[0]++, Revision.decode(ByteBuffer.wrap(key)), KeyValue.parseFrom(value));
        });
    }

    @Override
    public long revision() {
        return revision;
    }

    @Override
    public AuthState auth() {
        return auth;
    }

    @Override
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (!hasChecksum) {
            warnings.add("The file has no checksum, so damage inside a value would go unseen. If it was copied from a"
                    + " data directory, it lacks any writes that were only in etcd's log.");
        }
        if (!withUnknownLease.isEmpty()) {
            warnings.add("Keys whose lease the file lacks: " + withUnknownLease.cardinality()
                    + ". They get no lease, and so stay, as they would in etcd.");
        }
        return warnings;
    }

    @Override
    public void copyTo(Sink sink) throws IOException {
        for (Map.Entry<Long, Long> lease : secondsByLease.entrySet()) {
            long millis = TimeUnit.SECONDS.toMillis(Math.max(1, lease.getValue()));
            sink.add(Part.Lease.newBuilder()
                    .setId(lease.getKey())
                    .setMillis(millis)
                    .build());
        }
        forEachChange((serial, at, entry) -> {
            if (newest.get(serial))
                sink.add(
                        withUnknownLease.get(serial)
                                ? entry.toBuilder().clearLease().build()
                                : entry);
        });
    }
}
