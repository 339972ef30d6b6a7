package io.hedgerow.internal.node;

import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.directory.Directory;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.group.SeedSnapshots;
import io.hedgerow.internal.group.apply.Leap;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.identity.Roster;
import io.hedgerow.internal.identity.Seed;
import io.hedgerow.internal.identity.SmallFile;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.internal.wire.UnknownFormatException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The state of all groups in one file, and the founding of a new cluster from it. The new cluster has another id, which
 * shuts out the members of the old; its founders must all hold the same backup, which makes their replicas identical.
 *
 * <pre>
 * magic (4) | format level (4) | count (4) | groups | CRC32 of all before (4)
 * group:  length (4) | definition | size (8) | snapshot, which from level 2 may come in pieces
 * </pre>
 *
 * The checksum is not the CRC32C of the snapshots: bytes followed by their own CRC all look alike to that same CRC.
 *
 * <p>Unpacking leaves a <i>seed</i> in an empty data directory: each snapshot, and then a list of the groups under
 * the same magic and level. It is planted when the founders are known.
 */
public final class Backup {
    private static final int MAGIC = 0x48475242;
    private static final int MAX_DEFINITION_BYTES = 1 << 20;
    private static final String SEED = "snapshot-seed";

    /** Writes a group's snapshot after its size, and returns its position. */
    interface Export {
        long writeTo(DataOutputStream out) throws IOException;
    }

    record Source(Definition group, Export state) {}

    private Backup() {}

    /** Returns the position of each group in the backup, by name. */
    static Map<String, Long> write(List<Source> groups, int level, OutputStream stream) throws IOException {
        CheckedOutputStream checked = new CheckedOutputStream(new BufferedOutputStream(stream), new CRC32());
        DataOutputStream out = new DataOutputStream(checked);
        out.writeInt(MAGIC);
        out.writeInt(level);
        out.writeInt(groups.size());
        Map<String, Long> positions = new LinkedHashMap<>();
        for (Source source : groups) {
            Encoder definition = new Encoder();
            source.group.write(definition);
            out.writeInt(definition.size());
            out.write(definition.array(), 0, definition.size());
            positions.put(source.group.name(), source.state.writeTo(out));
        }
        out.writeInt((int) checked.getChecksum().getValue());
        out.flush();
        return positions;
    }

    /**
     * Leaves a seed in an empty directory, or nothing, and returns the position of each group, by name.
     *
     * @param nowMicros the time since 1970
     */
    public static Map<String, Long> unpack(InputStream stream, Disk disk, long nowMicros) throws IOException {
        return unpack(stream, disk, nowMicros, null);
    }

    /** The same, with how far the state machines' counters move, unless the time is to say. */
    public static Map<String, Long> unpack(InputStream stream, Disk disk, long nowMicros, @Nullable Leap bump)
            throws IOException {
        if (disk.list().stream()
                .anyMatch(name -> name.equals(SEED) || name.startsWith("identity") || name.startsWith("log-"))) {
            throw new IOException(
                    "a backup is restored only into an empty directory, and " + disk.describe("") + " is not one");
        }
        try {
            return writeSeed(
                    new CheckedInputStream(new BufferedInputStream(stream), new CRC32()), disk, nowMicros, bump);
        } catch (IOException | MalformedException | IllegalArgumentException e) {
            discardSeed(disk);
            String why = e instanceof EOFException ? "it is cut short" : e.getMessage();
            throw new IOException("the backup cannot be restored: " + why, e);
        }
    }

    static Seed seedOf(Disk disk, int newestLevel) throws IOException {
        if (!disk.list().contains(SEED)) return Seed.NONE;
        Decoder seed = readSeed(disk, newestLevel);
        long checksum = seed.i64();
        seed.raw(seed.list(Definition::read).size());
        return new Seed(checksum, seed.remaining() == 0 ? 0 : seed.varint());
    }

    /** Turns the seed into the snapshots of a cluster with this roster. It may be repeated after a crash. */
    static void plant(Disk disk, Roster roster, long self) throws IOException {
        Decoder seed = readSeed(disk, roster.level());
        seed.i64();
        Membership membership = Membership.of(roster);
        List<Definition> saved = seed.list(Definition::read);
        List<Boolean> hasState = saved.stream().map(group -> seed.bool()).toList();
        if (seed.remaining() > 0) seed.varint();
        // A fencing token is a slot, so slots jump ahead of all that the old cluster can have used. A founder that
        // knows only the first level cannot jump, and then none may, or their replicas would differ.
        boolean leaps = roster.level() > Levels.FIRST;
        Leap slots = leaps ? Leap.toTime(roster.restoredAt()) : Leap.by(0);
        Leap counters = leaps && seed.remaining() > 0 ? Leap.by(seed.varint()) : slots;
        List<Definition> groups = Directory.restored(membership, saved);
        for (int index = 0; index < groups.size(); index++) {
            Definition group = groups.get(index);
            if (group.isPlaced() && !group.assignment().holds(self)) continue;
            if (hasState.get(index))
                SeedSnapshots.plant(disk, SEED + "-" + index, group, slots, counters, Algorithms::of);
            else if (leaps) SeedSnapshots.plantUnused(disk, group, slots, counters, Algorithms::of);
        }
        Snapshot directory = Directory.seed(roster.level(), membership, groups, groups.size() + 1L);
        SeedSnapshots.plant(disk, directory, Directory.definition(roster), Algorithms::of);
    }

    static void discardSeed(Disk disk) throws IOException {
        for (String name : disk.list()) {
            if (name.startsWith(SEED)) disk.delete(name);
        }
    }

    private static Map<String, Long> writeSeed(
            CheckedInputStream checked, Disk disk, long nowMicros, @Nullable Leap bump) throws IOException {
        DataInputStream in = new DataInputStream(checked);
        if (in.readInt() != MAGIC) throw new IOException("it is not a Hedgerow backup");
        int level = in.readInt();
        if (level < Levels.FIRST || level > Levels.NEWEST) throw new UnknownFormatException("it", level, Levels.NEWEST);
        Map<String, Long> positions = new LinkedHashMap<>();
        List<Definition> groups = new ArrayList<>();
        Encoder hasState = new Encoder();
        for (int left = in.readInt(); left > 0; left--) {
            int length = in.readInt();
            if (length < 0 || length > MAX_DEFINITION_BYTES) throw new IOException("it is damaged");
            Definition group = Definition.read(new Decoder(in.readNBytes(length)));
            long size = in.readLong();
            SeedSnapshots.Point end = size == 0
                    ? new SeedSnapshots.Point(0, group.options().protocol())
                    : SeedSnapshots.store(in, size, disk, SEED + "-" + groups.size(), group, Algorithms::of);
            // A later position will hold another command in the new cluster.
            List<Long> skips = group.skips().stream()
                    .filter(skip -> skip <= end.position())
                    .toList();
            groups.add(new Definition(
                    group.id(), group.name(), group.options().withProtocol(end.protocol()), group.first(), skips));
            hasState.bool(size != 0);
            positions.put(group.name(), end.position());
        }
        long checksum = checked.getChecksum().getValue();
        if (in.readInt() != (int) checksum) throw new IOException("it is damaged");
        disk.syncDirectory();
        // Founders with different bumps would hold different states, so they count as having different backups.
        long seed = ((checksum + (bump == null ? 0 : (bump.step() + 1) * 0x9E3779B97F4A7C15L)) << 1) | 1;
        Encoder list = new Encoder().i32(MAGIC).i32(level).i64(seed).list(groups, Definition::write);
        list.raw(hasState.array(), 0, hasState.size()).varint(Math.max(0, nowMicros));
        if (bump != null) list.varint(bump.step());
        SmallFile.write(disk, SEED, list);
        disk.syncDirectory();
        return positions;
    }

    private static Decoder readSeed(Disk disk, int newestLevel) throws IOException {
        Decoder seed = SmallFile.read(disk, SEED);
        if (seed == null || seed.remaining() < 2 * Integer.BYTES || seed.i32() != MAGIC)
            throw new IOException(disk.describe(SEED) + " is damaged; restore the backup into a new directory");
        int level = seed.i32();
        if (level < Levels.FIRST || level > newestLevel)
            throw new UnknownFormatException(disk.describe(SEED), level, newestLevel);
        return seed;
    }
}
