package io.hedgerow.internal.node;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Who a data directory belongs to. It is kept in two files, so that damage to one does not cost the member its vote.
 * Nothing acts on a change until both have it, so either may be believed.
 *
 * @param storageId random, and made with the directory: a member that loses its disk comes back as somebody else
 * @param starts how often a node has started on it
 * @param addresses where the members were last known to be, by name
 */
record Identity(String name, long storageId, long starts, Phase phase, Roster roster, Map<String, String> addresses) {
    private static final List<String> FILES = List.of("identity", "identity.copy");
    private static final int MAGIC = 0x48475249;

    /** Covers the whole directory, since this file is read before any other. */
    private static final int VERSION = 1;

    private static final int MAX_BYTES = 1 << 20;

    static Identity fresh(String name, RandomGenerator random) {
        return new Identity(name, random.nextLong() >>> 1 | 1, 0, Phase.EMPTY, Roster.NONE, Map.of());
    }

    /** The directory's identity, or null if it has never had one. */
    static @Nullable Identity load(Disk disk) throws IOException {
        List<String> present = FILES.stream().filter(disk.list()::contains).toList();
        for (String file : present) {
            Identity identity = read(disk, file);
            if (identity != null) return identity;
        }
        if (present.isEmpty()) return null;
        throw new IOException(disk.describe(FILES.get(0)) + " and its copy are damaged, or are not Hedgerow's."
                + " If the other members are healthy, move the directory aside and start this one empty.");
    }

    void save(Disk disk) throws IOException {
        Encoder out = new Encoder().i32(MAGIC).i32(VERSION);
        roster.write(out.string(name).i64(storageId).varint(starts).u8(Phase.ALL.indexOf(phase)));
        out.list(
                addresses.entrySet(),
                (entry, into) -> into.string(entry.getKey()).string(entry.getValue()));
        out.i32(checksum(out.array(), out.size()));
        for (String file : FILES) {
            try (DiskFile part = disk.create(file + ".part")) {
                part.write(ByteBuffer.wrap(out.array(), 0, out.size()), 0);
                part.sync();
            }
            disk.rename(file + ".part", file);
        }
        disk.syncDirectory();
    }

    Identity restarted() {
        return new Identity(name, storageId, starts + 1, phase, roster, addresses);
    }

    Identity in(Phase nextPhase, Roster nextRoster) {
        return new Identity(name, storageId, starts, nextPhase, nextRoster, addresses);
    }

    Identity knowing(Map<String, String> nextAddresses) {
        return new Identity(name, storageId, starts, phase, roster, nextAddresses);
    }

    boolean isRunning() {
        return phase == Phase.RUNNING;
    }

    private static @Nullable Identity read(Disk disk, String name) throws IOException {
        ByteBuffer bytes;
        try (DiskFile file = disk.open(name)) {
            if (file.size() < 3 * Integer.BYTES || file.size() > MAX_BYTES) return null;
            bytes = ByteBuffer.allocate((int) file.size());
            file.read(bytes, 0);
        }
        int end = bytes.capacity() - Integer.BYTES;
        if (bytes.getInt(0) != MAGIC || bytes.getInt(end) != checksum(bytes.array(), end)) return null;
        Decoder in = new Decoder(bytes.position(Integer.BYTES));
        int version = in.i32();
        if (version != VERSION) {
            throw new IOException(
                    disk.describe(name) + " has format " + version + ", and this version of Hedgerow reads"
                            + " only format " + VERSION + ". Nothing was changed; run a version that reads it.");
        }
        Identity identity =
                new Identity(in.string(), in.i64(), in.varint(), in.choice(Phase.ALL), Roster.read(in), Map.of());
        Map<String, String> addresses = new TreeMap<>();
        for (int left = in.length(); left > 0; left--) addresses.put(in.string(), in.string());
        return identity.knowing(addresses);
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }
}
