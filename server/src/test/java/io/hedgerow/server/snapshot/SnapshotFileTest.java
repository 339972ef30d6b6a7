package io.hedgerow.server.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.protobuf.ByteString;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.server.etcd.Backups;
import io.hedgerow.server.proto.AuthState;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.Part;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are sound, damaged, or of another kind. {@code RoundTripTest} shows that etcd agrees on the format. */
class SnapshotFileTest {
    private static final int PAGE_BYTES = 4096;
    private static final int FIRST_PART_AT = 24;

    @TempDir
    Path dir;

    private final List<Part.Lease> leases = new ArrayList<>();
    private final List<KeyValue> entries = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 500, 2 * ExternalSort.RUN_ITEMS + 1})
    void whatIsWrittenIsReadBack(int keys) throws IOException {
        Store store = new Store(keys);
        assertThat(read(Backups.of(store), false)).isEqualTo(store.revision());
        assertThat(entries).isEqualTo(store.entries);
        assertThat(leases).containsExactly(lease(7, 2000), lease(-3, 60_000));
    }

    @Test
    void aFileThatIsCutOrChangedAnywhereGivesNothing() throws IOException {
        byte[] whole = Backups.of(new Store(40));
        for (int at = PAGE_BYTES / 8; at < whole.length; at += PAGE_BYTES / 8) {
            assertIsRefused(Arrays.copyOf(whole, at), "damaged or cut short");
            assertIsRefused(Arrays.copyOf(whole, at + Sha256.BYTES - 1), "damaged or cut short");
            byte[] flipped = whole.clone();
            flipped[at] ^= 1;
            assertIsRefused(flipped, "its checksum does not match");
        }
    }

    @Test
    void aDatabaseWithNoChecksumIsReadOnlyOnRequestAndOnlyIfWhole() throws IOException {
        byte[] database = databaseOf(new Store(40));
        assertIsRefused(database, "--allow-no-checksum");
        assertThatIOException()
                .isThrownBy(() -> read(Arrays.copyOf(database, database.length - PAGE_BYTES), true))
                .withMessageContaining("damaged or cut short");
        read(database, true);
        assertThat(entries).hasSize(40);
    }

    @Test
    void aBranchThatLeadsToItselfIsRefused() throws IOException {
        ByteBuffer database = ByteBuffer.wrap(databaseOf(new Store(500))).order(ByteOrder.LITTLE_ENDIAN);
        int branch = IntStream.range(0, database.limit() / PAGE_BYTES)
                .filter(page -> database.getLong(page * PAGE_BYTES) == page
                        && database.getShort(page * PAGE_BYTES + Long.BYTES) == Bolt.BRANCH)
                .findFirst()
                .orElseThrow();
        database.putLong(branch * PAGE_BYTES + Bolt.HEADER_BYTES + Long.BYTES, branch);
        assertIsRefused(sealed(database.array()), "its page " + branch + " is reached twice");
    }

    @ParameterizedTest
    @CsvSource({
        "'', is empty",
        "4847524200000001, hedgerow admin restore ",
        "1f8b0800, is compressed",
        "00000000000000000004000000000000ed0cdaed, big-endian",
        "7b7d0a, is not a file of 'etcdctl snapshot save'"
    })
    void anotherKindOfFileIsNamed(String start, String advice) {
        assertIsRefused(HexFormat.of().parseHex(start), advice);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, Integer.MAX_VALUE})
    void anImpossibleLengthInAFileOfRelease1IsNotTakenForTheEnd(int length) {
        byte[] content = ByteBuffer.wrap(Backups.ofRelease1())
                .putInt(FIRST_PART_AT, length)
                .array();
        assertIsRefused(sealed(content), "a part of " + length);
    }

    private void assertIsRefused(byte[] file, String why) {
        assertThatIOException().isThrownBy(() -> read(file, false)).withMessageContaining(why);
        assertThat(leases).isEmpty();
        assertThat(entries).isEmpty();
    }

    /** Collects a file's leases and entries, and returns its revision. */
    private long read(byte[] file, boolean allowNoChecksum) throws IOException {
        return SnapshotFile.read(Files.write(dir.resolve("file"), file), allowNoChecksum, saved -> {
            saved.copyTo(new SavedStore.Sink() {
                @Override
                public void add(Part.Lease lease) {
                    leases.add(lease);
                }

                @Override
                public void add(KeyValue entry) {
                    entries.add(entry);
                }
            });
            return saved.revision();
        });
    }

    private static byte[] databaseOf(Store store) throws IOException {
        byte[] file = Backups.of(store);
        return Arrays.copyOf(file, file.length - Sha256.BYTES);
    }

    private static byte[] sealed(byte[] content) {
        return ByteBuffer.allocate(content.length + Sha256.BYTES)
                .put(content)
                .put(Sha256.start().digest(content))
                .array();
    }

    private static Part.Lease lease(long id, long millis) {
        return Part.Lease.newBuilder().setId(id).setMillis(millis).build();
    }

    /** Three keys to a revision. Some values are empty, and some fill several pages. */
    private static final class Store implements SnapshotWriter.Source {
        final List<KeyValue> entries = new ArrayList<>();

        Store(int keys) {
            Random random = new Random(keys);
            for (int index = 0; index < keys; index++) {
                byte[] value = new byte[random.nextInt(index % 100 == 9 ? 5 * PAGE_BYTES : 20)];
                random.nextBytes(value);
                entries.add(KeyValue.newBuilder()
                        .setKey(ByteString.copyFromUtf8("key" + index))
                        .setValue(ByteString.copyFrom(value))
                        .setCreateRevision(2)
                        .setModRevision(2 + index / 3)
                        .setVersion(1 + index % 5)
                        .setLease(index % 2 * -3)
                        .build());
            }
        }

        @Override
        public long revision() {
            return entries.size() + 1000;
        }

        @Override
        public AuthState auth() {
            return AuthState.getDefaultInstance();
        }

        @Override
        public List<Lease> leases() {
            return List.of(new Lease(-3, Duration.ofMinutes(1)), new Lease(7, Duration.ofMillis(1500)));
        }

        @Override
        public void outline(Consumer<SnapshotWriter.Outline> visitor) {
            for (int index = entries.size() - 1; index >= 0; index--) {
                KeyValue entry = entries.get(index);
                visitor.accept(new SnapshotWriter.Outline(
                        entry.toBuilder().clearValue().build(), entry.getValue().size(), index));
            }
        }

        @Override
        public KeyValue entry(long modRevision, long index) {
            return entries.get((int) index);
        }
    }
}
