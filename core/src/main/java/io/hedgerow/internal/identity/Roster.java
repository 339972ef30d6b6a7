package io.hedgerow.internal.identity;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.internal.wire.MalformedException;
import java.util.ArrayList;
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

    /** The zone, empty for none, and whether it is the witness belong to the second level, and are no part of the id. */
    public record Founder(String name, long storageId, String address, String zone, boolean witness) {
        public Founder(String name, long storageId, String address) {
            this(name, storageId, address, "", false);
        }
    }

    public static Roster read(Decoder in) {
        return new Roster(
                in.list(each -> new Founder(each.string(), each.i64(), each.string())), in.i64(), Levels.FIRST, 0);
    }

    /** Completes a roster with what the second level added. */
    public Roster readRest(Decoder in) {
        int firstLevel = in.u8();
        if (firstLevel < Levels.FIRST) throw new MalformedException("there is no format level " + firstLevel);
        long time = in.varint();
        List<Founder> whole = new ArrayList<>();
        for (Founder each : founders)
            whole.add(new Founder(each.name, each.storageId, each.address, in.string(), in.bool()));
        return new Roster(List.copyOf(whole), seed, firstLevel, time);
    }

    public Encoder writeRest(Encoder out) {
        out.u8(level).varint(restoredAt);
        for (Founder founder : founders) out.string(founder.zone).bool(founder.witness);
        return out;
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

    /** Why these founders cannot make a cluster, given their witnesses; or nothing. */
    public String flaw() {
        List<Founder> witnesses = founders.stream().filter(Founder::witness).toList();
        List<Founder> voters = founders.stream().filter(each -> !each.witness).toList();
        if (witnesses.isEmpty()) return "";
        Founder witness = witnesses.get(0);
        if (witnesses.size() > 1) {
            return "a cluster has at most one witness, and both '" + witness.name + "' and '" + witnesses.get(1).name
                    + "' were started as one";
        }
        if (voters.isEmpty()) return "the witness '" + witness.name + "' cannot found a cluster alone";
        for (Founder voter : voters) {
            if (voter.zone.isEmpty()) continue;
            if (voter.zone.equals(witness.zone)) {
                return "the witness '" + witness.name + "' would be lost together with the voter '" + voter.name
                        + "', since both are in zone '" + voter.zone + "'; give it a zone without voters";
            }
            if (2 * voters.stream().filter(each -> each.zone.equals(voter.zone)).count() > voters.size()) {
                return "zone '" + voter.zone + "' has more than half of the voters, so the witness '" + witness.name
                        + "' could not make up for its loss";
            }
        }
        return "";
    }

    public boolean isSoleFounder(String name) {
        return founders.size() == 1 && founders.get(0).name.equals(name);
    }

    public String describeCluster() {
        return "cluster " + Long.toHexString(clusterId());
    }
}
