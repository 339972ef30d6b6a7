package io.hedgerow.internal.identity;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;

/**
 * Who founded a cluster, and from what. It never changes, and the cluster's id derives from it.
 *
 * @param founders sorted by name
 * @param seed the checksum of the backup that they all started from, or 0
 * @param level the format level at which the cluster began. The first level has no field for this or the next, so they
 *     are stored and sent apart from the rest, and are no part of the id.
 * @param restoredAt the latest time at which a founder restored the backup, as in a {@link Seed}
 */
public record Roster(List<Founder> founders, long seed, int level, long restoredAt) {
    public static final Roster NONE = new Roster(List.of(), 0, Levels.FIRST, 0);

    public record Founder(String name, long storageId, String address) {}

    public static Roster read(Decoder in) {
        return new Roster(
                in.list(each -> new Founder(each.string(), each.i64(), each.string())), in.i64(), Levels.FIRST, 0);
    }

    /** Completes a roster with what the second level added. */
    public Roster readRest(Decoder in) {
        int firstLevel = in.u8();
        if (firstLevel < Levels.FIRST) throw new MalformedException("there is no format level " + firstLevel);
        return new Roster(founders, seed, firstLevel, in.varint());
    }

    public Encoder writeRest(Encoder out) {
        return out.u8(level).varint(restoredAt);
    }

    public void write(Encoder out) {
        out.list(
                founders,
                (founder, into) ->
                        into.string(founder.name).i64(founder.storageId).string(founder.address));
        out.i64(seed);
    }

    /** Never zero. */
    public long clusterId() {
        Encoder out = new Encoder();
        write(out);
        return Fingerprint.of(out.toByteArray());
    }

    public boolean includes(long storageId) {
        return founders.stream().anyMatch(founder -> founder.storageId == storageId);
    }

    public boolean isSoleFounder(String name) {
        return founders.size() == 1 && founders.get(0).name.equals(name);
    }

    public String describeCluster() {
        return "cluster " + Long.toHexString(clusterId());
    }
}
