package io.hedgerow.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.internal.group.GroupHandle;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.node.Backup;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.Replica;
import io.hedgerow.server.client.FileImport;
import io.hedgerow.server.etcd.Backups;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every file that is read whole: snapshots, the identity, backups of a cluster, and the store's own two formats. A reader
 * may refuse with an {@link IOException}, and a member that has started may report damage or halt the group.
 */
class SnapshotsFuzzTest extends FuzzTarget {
    private static final int HEADER_BYTES = 8;
    private static final int STORE_SECTION = 2;
    private static final int SHA_256_BYTES = 32;
    private static final HexFormat HEX = HexFormat.of();

    @TempDir
    static Path folder;

    private interface Reader {
        boolean accepts(List<byte[]> pieces) throws IOException;
    }

    private final List<Reader> readers = new ArrayList<>();
    private final List<byte[]> seeds = new ArrayList<>();
    private byte[] directorySeed;
    private Definition listedInDirectory;

    @Override
    List<byte[]> makeSeeds() throws IOException {
        for (Protocol protocol : Protocol.values()) {
            Member member = new Member().onHeap().startAlone();
            Group group = member.create(Member.options(protocol).withMaster(Duration.ofSeconds(10)));
            KeyValueStore store = member.open(group);
            Workload.run(member.world, store);
            member.world.await(group.snapshot());
            byte[] keys = Backups.of(store.localView());
            Member.Left left = member.stop();
            List<byte[]> snapshot = addSnapshot(left, "snapshot-1-");
            if (protocol != Protocol.QUEPAXA) continue;
            addIdentity(left);
            addBackup(group, snapshot);
            add(List.of(snapshot.get(1 + STORE_SECTION)), SnapshotsFuzzTest::restoresStore);

            add(List.of(Arrays.copyOf(keys, keys.length - SHA_256_BYTES)), SnapshotsFuzzTest::readsKeys);
        }
        add(List.of(Backups.ofRelease1()), SnapshotsFuzzTest::readsKeys);
        Member onDisk = new Member().startAlone();
        Workload.run(onDisk.world, onDisk.open(onDisk.create(Member.options(Protocol.QUEPAXA))));
        onDisk.world.await(onDisk.world.await(onDisk.node.group(Member.GROUP)).snapshot());
        addSnapshot(onDisk.stop(), "snapshot-1-");
        return seeds;
    }

    @Override
    boolean feed(byte[] input) throws IOException {
        List<byte[]> pieces = Pieces.split(input);
        return Pieces.choose(pieces, readers).accepts(Pieces.rest(pieces));
    }

    @Test
    void aSkipThatDoesNotLiftAHaltDoesNotRestartTheGroupForEver() {
        String sound = hex(listedInDirectory);
        // It halts at no position, for want of its state machine.
        Definition listed = listedInDirectory;
        String skipping = hex(
                new Definition(listed.id(), listed.name(), GroupOptions.of("unknown"), listed.first(), List.of(0L)));

        check(Pieces.join(Pieces.split(directorySeed).stream()
                .map(piece -> HEX.parseHex(HEX.formatHex(piece).replace(sound, skipping)))
                .toList()));

        assertThat(logged()).containsOnlyOnce("group 'store' has halted");
    }

    private static String hex(Definition definition) {
        Encoder out = new Encoder();
        definition.write(out);
        return HEX.formatHex(out.toByteArray());
    }

    private void add(List<byte[]> seed, Reader reader) {
        seeds.add(Pieces.join(readers.size(), seed));
        readers.add(reader);
    }

    private List<byte[]> addSnapshot(Member.Left left, String prefix) {
        String name = left.files().keySet().stream()
                .filter(each -> each.matches(prefix + "\\d+"))
                .findAny()
                .orElseThrow();
        List<byte[]> seed = toPieces(left.files().get(name));
        add(seed, pieces -> recovers(left, Map.of(name, toSnapshot(pieces))));
        return seed;
    }

    private void addIdentity(Member.Left left) {
        byte[] identity = left.files().get("identity");
        add(List.of(Arrays.copyOf(identity, identity.length - Integer.BYTES)), pieces -> {
            byte[] file = sealed(raw(Pieces.first(pieces)));
            return recovers(left, Map.of("identity", file, "identity.copy", file));
        });
    }

    /** The pieces are the file's header with the errors in its two lengths, a definition, and a snapshot's pieces. */
    private void addBackup(Group group, List<byte[]> snapshot) throws IOException {
        Encoder definition = new Encoder();
        ((GroupHandle) group).definition().write(definition);
        byte[] header =
                new Encoder().i32(0x48475242).i32(1).i32(1).i32(0).i64(0).toByteArray();
        List<byte[]> seed = new ArrayList<>(List.of(header, definition.toByteArray()));
        seed.addAll(snapshot);
        add(seed, pieces -> {
            Member member = new Member();
            return unpacks(pieces, member) && member.recovers();
        });

        // A cluster founded from a backup has a snapshot of its directory.
        Member founder = new Member();
        unpacks(seed, founder);
        founder.recovers();
        listedInDirectory = ((GroupHandle) founder.world.await(founder.node.group(Member.GROUP))).definition();
        addSnapshot(founder.stop(), "snapshot-0-");
        directorySeed = seeds.get(seeds.size() - 1);
    }

    private static boolean unpacks(List<byte[]> pieces, Member member) {
        ByteBuffer header = ByteBuffer.wrap(Pieces.padded(Pieces.first(pieces), 24));
        byte[] definition = Pieces.first(Pieces.rest(pieces));
        byte[] snapshot = toSnapshot(Pieces.rest(Pieces.rest(pieces)));
        Encoder file = new Encoder().raw(header, 12);
        file.i32(header.getInt() ^ definition.length).raw(definition, 0, definition.length);
        file.i64(header.getLong() ^ snapshot.length).raw(snapshot, 0, snapshot.length);
        file.i32(Pieces.checksum(new CRC32(), file.array(), 0, file.size()));
        try {
            Backup.unpack(new ByteArrayInputStream(file.toByteArray()), member.process.disk(), 0);
            return true;
        } catch (IOException refusal) {
            return false;
        }
    }

    private static boolean recovers(Member.Left left, Map<String, byte[]> replaced) throws IOException {
        return new Member().holding(left, replaced).recovers();
    }

    private static boolean restoresStore(List<byte[]> pieces) throws IOException {
        var machine = new Replica(new World()).newMachine();
        try {
            machine.restore(new ByteArrayInputStream(Pieces.first(pieces)));
        } catch (IOException refusal) {
            return false;
        }
        machine.snapshot().writeTo(OutputStream.nullOutputStream());
        return true;
    }

    private static boolean readsKeys(List<byte[]> pieces) throws IOException {
        byte[] content = Pieces.first(pieces);
        Path file = Files.write(
                folder.resolve("keys"),
                raw(content).raw(sha256(content), 0, SHA_256_BYTES).toByteArray());
        try {
            new FileImport(file).verify();
            return true;
        } catch (IOException refusal) {
            return false;
        }
    }

    /** The first piece is the header and the errors in the table at the end, and the others are the sections. */
    private static List<byte[]> toPieces(byte[] snapshot) {
        ByteBuffer in = ByteBuffer.wrap(snapshot);
        int count = in.getInt(snapshot.length - 2 * Integer.BYTES);
        int tableBytes = Long.BYTES * count + Integer.BYTES;
        List<byte[]> pieces = new ArrayList<>();
        pieces.add(Pieces.padded(Arrays.copyOf(snapshot, HEADER_BYTES), HEADER_BYTES + tableBytes));
        in.position(snapshot.length - Integer.BYTES - tableBytes);
        for (int start = HEADER_BYTES; pieces.size() <= count; ) {
            int end = start + (int) in.getLong();
            pieces.add(Arrays.copyOfRange(snapshot, start, end));
            start = end;
        }
        return pieces;
    }

    private static byte[] toSnapshot(List<byte[]> pieces) {
        List<byte[]> sections = Pieces.rest(pieces);
        int leastBytes = HEADER_BYTES + Long.BYTES * sections.size() + Integer.BYTES;
        ByteBuffer first = ByteBuffer.wrap(Pieces.padded(Pieces.first(pieces), leastBytes));
        Encoder file = new Encoder().raw(first, HEADER_BYTES);
        for (byte[] section : sections) file.raw(section, 0, section.length);
        for (byte[] section : sections) file.i64(first.getLong() ^ section.length);
        return sealed(file.i32(first.getInt() ^ sections.size()));
    }

    private static Encoder raw(byte[] bytes) {
        return new Encoder().raw(bytes, 0, bytes.length);
    }

    private static byte[] sealed(Encoder content) {
        return content.i32(Pieces.crc32c(content.array(), 0, content.size())).toByteArray();
    }

    private static byte[] sha256(byte[] content) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(content);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }
}
