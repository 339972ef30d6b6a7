package io.hedgerow.internal.link;

import io.hedgerow.internal.identity.Fingerprint;
import io.hedgerow.internal.identity.Phase;
import io.hedgerow.internal.identity.Roster;
import io.hedgerow.internal.identity.Seed;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;

/**
 * What each end of a connection says of itself: first, again until both are running, and whenever it changes. A later
 * format level only adds fields at the end, which an earlier release passes over.
 *
 * @param clientAddress where remote clients reach it; empty if they cannot
 * @param founders the names that it would found a cluster with; none if it only joins
 * @param seed the backup that it would found from
 * @param listsYou whether its cluster has, or expects, a member like the receiver
 * @param settled whether it is running and knows that the receiver is too
 * @param standing known only if both ends speak the second level
 */
public record Hello(
        Offer offer,
        String name,
        long storageId,
        String address,
        String clientAddress,
        Phase phase,
        Roster roster,
        List<String> founders,
        Seed seed,
        boolean listsYou,
        boolean settled,
        Standing standing) {
    private static final int MAGIC = 0x48475250;

    /**
     * The format levels that a node speaks. Two nodes use the highest that both do.
     *
     * @param pinned the level that its directory is tied to, below which it speaks to nobody
     */
    public record Offer(int pinned, int newest) {
        boolean overlaps(Offer other) {
            return pinned <= other.newest && other.pinned <= newest;
        }
    }

    /**
     * What the second format level adds to a greeting, by which members notice clones and foreign clusters.
     *
     * @param token the fingerprint of its cluster token
     * @param run tells this start of the node from every other, and from a clone's
     * @param doubted whether its directory may have forgotten votes
     * @param objections why it would not pin a higher level
     * @param zone empty if it was given none
     * @param witness whether it was started as a witness
     */
    public record Standing(
            long token, long run, boolean doubted, List<String> objections, String zone, boolean witness) {
        public static final Standing UNKNOWN = new Standing(Fingerprint.NO_TOKEN, 0, false, List.of(), "", false);
    }

    /** Reads a greeting to a node that makes this offer. */
    static Hello read(Decoder in, Offer own) {
        if (in.i32() != MAGIC) throw new MalformedException("it does not speak Hedgerow's peer protocol");
        Offer offer = new Offer(readLevel(in), readLevel(in));
        if (!offer.overlaps(own)) {
            throw new MalformedException("it speaks format levels " + offer.pinned + " to " + offer.newest
                    + ", and this member " + own.pinned + " to " + own.newest + "; upgrade "
                    + (offer.newest < own.pinned ? "it" : "this member"));
        }
        String name = in.string();
        long storageId = in.i64();
        String address = in.string();
        String clientAddress = in.string();
        Phase phase = in.choice(Phase.ALL);
        Roster roster = Roster.read(in);
        List<String> founders = in.list(Decoder::string);
        long seed = in.i64();
        boolean listsYou = in.bool();
        boolean settled = in.bool();
        long restoredAt = 0;
        Standing standing = Standing.UNKNOWN;
        if (Math.min(offer.newest, own.newest) >= Levels.SECOND) {
            roster = roster.readRest(in);
            restoredAt = in.varint();
            standing = new Standing(in.i64(), in.i64(), in.bool(), in.list(Decoder::string), in.string(), in.bool());
        }
        return new Hello(
                offer,
                name,
                storageId,
                address,
                clientAddress,
                phase,
                roster,
                founders,
                new Seed(seed, restoredAt),
                listsYou,
                settled,
                standing);
    }

    void write(Encoder out) {
        out.i32(MAGIC).varint(offer.pinned).varint(offer.newest);
        roster.write(out.string(name)
                .i64(storageId)
                .string(address)
                .string(clientAddress)
                .u8(Phase.ALL.indexOf(phase)));
        out.list(founders, (founder, into) -> into.string(founder))
                .i64(seed.checksum())
                .bool(listsYou)
                .bool(settled);
        if (offer.newest < Levels.SECOND) return;
        roster.writeRest(out)
                .varint(seed.restoredAt())
                .i64(standing.token)
                .i64(standing.run)
                .bool(standing.doubted);
        out.list(standing.objections, (objection, into) -> into.string(objection))
                .string(standing.zone)
                .bool(standing.witness);
    }

    /** Empty if it has none, or the link is at the first format level. */
    public String zone() {
        return standing.zone;
    }

    public boolean isWitness() {
        return standing.witness;
    }

    public boolean isRunning() {
        return phase == Phase.RUNNING;
    }

    private static int readLevel(Decoder in) {
        long level = in.varint();
        if (level < Levels.FIRST || level > Short.MAX_VALUE)
            throw new MalformedException("there is no format level " + level);
        return (int) level;
    }
}
