package io.hedgerow.internal.identity;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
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
 * @param addresses where the members were last known to be, by name
 * @param level the format level that the directory is pinned to. It is the files' version, and they are read before any
 *     other, so a release that lacks the level refuses the whole directory.
 * @param token the fingerprint of the cluster's token
 * @param witness whether the directory is a witness's, which holds grants and no log
 */
public record Identity(
        String name,
        long storageId,
        Phase phase,
        Roster roster,
        Map<String, String> addresses,
        int level,
        long token,
        Lineage lineage,
        boolean witness) {
    private static final List<String> FILES = List.of("identity", "identity.copy");
    private static final int MAGIC = 0x48475249;

    public static Identity fresh(String name, RandomGenerator random) {
        long storageId = random.nextLong() >>> 1 | 1;
        return new Identity(
                name,
                storageId,
                Phase.EMPTY,
                Roster.NONE,
                Map.of(),
                Levels.FIRST,
                Fingerprint.NO_TOKEN,
                Lineage.unknown(0),
                false);
    }

    /** The directory's identity, or null if it has never had one. */
    public static @Nullable Identity load(Disk disk, int newestLevel) throws IOException {
        List<String> present = FILES.stream().filter(disk.list()::contains).toList();
        for (String file : present) {
            Identity identity = read(disk, file, newestLevel);
            if (identity != null) return identity;
        }
        if (present.isEmpty()) return null;
        throw new IOException(disk.describe(FILES.get(0)) + " and its copy are damaged, or are not Hedgerow's."
                + " If the other members are healthy, move the directory aside and start this one empty.");
    }

    public void save(Disk disk) throws IOException {
        Encoder out = new Encoder().i32(MAGIC).i32(level);
        roster.write(out.string(name).i64(storageId).varint(lineage.starts()).u8(Phase.ALL.indexOf(phase)));
        out.list(
                addresses.entrySet(),
                (entry, into) -> into.string(entry.getKey()).string(entry.getValue()));
        // A release that knows only the first level passes over the rest, and leaves it out when it saves.
        if (lineage.isKnown()) lineage.write(roster.writeRest(out).i64(token).bool(witness));
        for (String file : FILES) SmallFile.write(disk, file, out);
        disk.syncDirectory();
    }

    /** Until it runs, a node is pinned only to the level of the cluster that it has in mind. */
    public Identity in(Phase nextPhase, Roster nextRoster) {
        return new Identity(
                name, storageId, nextPhase, nextRoster, addresses, nextRoster.level(), token, lineage, witness);
    }

    public Identity knowing(Map<String, String> nextAddresses) {
        return new Identity(name, storageId, phase, roster, nextAddresses, level, token, lineage, witness);
    }

    public Identity pinnedTo(int nextLevel) {
        return new Identity(
                name, storageId, phase, roster, addresses, Math.max(level, nextLevel), token, lineage, witness);
    }

    public Identity withToken(long nextToken) {
        return new Identity(name, storageId, phase, roster, addresses, level, nextToken, lineage, witness);
    }

    public Identity with(Lineage nextLineage) {
        return new Identity(name, storageId, phase, roster, addresses, level, token, nextLineage, witness);
    }

    /** A witness that nobody has seen yet, with this one's name and cluster. */
    public Identity newWitness(RandomGenerator random) {
        Identity stranger = fresh(name, random);
        Identity base = isRunning() ? this : in(Phase.EMPTY, Roster.NONE);
        return new Identity(
                name,
                stranger.storageId,
                base.phase,
                base.roster,
                addresses,
                base.level,
                token,
                stranger.lineage,
                true);
    }

    /** Refuses to start a member on the directory of one with another name. */
    public void requireName(String given, Disk disk) throws IOException {
        if (name.equals(given)) return;
        throw new IOException(disk.describe("identity") + " belongs to the member '" + name + "', not to '" + given
                + "'; give each member a data directory of its own");
    }

    /** Refuses to start a witness on another member's directory, or another member on a witness's. */
    public void requireRole(boolean asWitness, Disk disk) throws IOException {
        if (witness == asWitness) return;
        String is = witness ? "a witness, and it was not started as one" : "a member with data, not to a witness";
        throw new IOException(disk.describe("identity") + " belongs to " + is
                + "; to change a member's role, remove it and add it again with an empty directory");
    }

    public boolean isRunning() {
        return phase == Phase.RUNNING;
    }

    /** Stops the node before it saves, and tells the others of, an identity that must not follow this one. */
    void checkSuccessor(Identity next) {
        // Others know this member's votes by its storage id, and tell its runs apart by their count of starts.
        if (next.storageId != storageId || !next.name.equals(name) || next.lineage.starts() < lineage.starts())
            throw new InvariantViolation("a member would become another, or an earlier run of itself", this, next);
        // Its votes belong to one cluster. With a lower pin, an older release could open files that it cannot read.
        if (isRunning() && (!next.isRunning() || !next.roster.equals(roster) || next.level < level))
            throw new InvariantViolation("a running member would leave its cluster or its format level", this, next);
        // The other founders may be running on this commitment already, so dropping it silently could found a rival.
        boolean dropsCommitment = next.phase == Phase.EMPTY || (next.phase == phase && !next.roster.equals(roster));
        if (phase == Phase.COMMITTED && dropsCommitment)
            throw new InvariantViolation("a founder would drop its roster without renouncing it", this, next);
    }

    private static @Nullable Identity read(Disk disk, String name, int newestLevel) throws IOException {
        Decoder in = SmallFile.read(disk, name);
        if (in == null || in.remaining() < 2 * Integer.BYTES || in.i32() != MAGIC) return null;
        int level = in.i32();
        if (level < Levels.FIRST || level > newestLevel)
            throw new UnknownFormatException(disk.describe(name), level, newestLevel);
        try {
            Identity identity = readFields(in, level, newestLevel);
            // No member starts 2^31 times. Every incarnation would outrank such a run, until its count wrapped around.
            return identity.lineage.run() < 0 ? null : identity;
        } catch (MalformedException damaged) {
            return null;
        }
    }

    private static Identity readFields(Decoder in, int level, int newestLevel) {
        String name = in.string();
        long storageId = in.i64();
        long starts = in.varint();
        Phase phase = in.choice(Phase.ALL);
        Roster roster = Roster.read(in);
        Map<String, String> addresses = new TreeMap<>();
        for (int left = in.length(); left > 0; left--) addresses.put(in.string(), in.string());
        if (in.remaining() == 0 || newestLevel == Levels.FIRST) {
            Lineage unknown = Lineage.unknown(starts);
            return new Identity(name, storageId, phase, roster, addresses, level, Fingerprint.NO_TOKEN, unknown, false);
        }
        Roster whole = roster.readRest(in);
        long token = in.i64();
        boolean witness = in.bool();
        return new Identity(name, storageId, phase, whole, addresses, level, token, Lineage.read(in), witness);
    }
}
