package io.hedgerow.internal.node;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.internal.wire.UnknownFormatException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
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
        for (String file : FILES) SmallFile.write(disk, file, out);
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
        Decoder in = SmallFile.read(disk, name);
        if (in == null || in.remaining() < 2 * Integer.BYTES || in.i32() != MAGIC) return null;
        int version = in.i32();
        if (version != VERSION) throw new UnknownFormatException(disk.describe(name), version, VERSION);
        try {
            return readFields(in);
        } catch (MalformedException damaged) {
            return null;
        }
    }

    private static Identity readFields(Decoder in) {
        Identity identity =
                new Identity(in.string(), in.i64(), in.varint(), in.choice(Phase.ALL), Roster.read(in), Map.of());
        Map<String, String> addresses = new TreeMap<>();
        for (int left = in.length(); left > 0; left--) addresses.put(in.string(), in.string());
        return identity.knowing(addresses);
    }
}
