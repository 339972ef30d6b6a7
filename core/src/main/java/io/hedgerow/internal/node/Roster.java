package io.hedgerow.internal.node;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;

/**
 * Who founded a cluster, and from what. It never changes, and the cluster's id derives from it.
 *
 * @param founders sorted by name
 * @param seed the checksum of the backup that they all started from, or 0
 */
record Roster(List<Founder> founders, long seed) {
    static final Roster NONE = new Roster(List.of(), 0);

    record Founder(String name, long storageId, String address) {}

    static Roster read(Decoder in) {
        return new Roster(in.list(each -> new Founder(each.string(), each.i64(), each.string())), in.i64());
    }

    void write(Encoder out) {
        out.list(
                founders,
                (founder, into) ->
                        into.string(founder.name).i64(founder.storageId).string(founder.address));
        out.i64(seed);
    }

    /** Never zero. */
    long clusterId() {
        Encoder out = new Encoder();
        write(out);
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(out.toByteArray());
            return ByteBuffer.wrap(digest).getLong() >>> 1 | 1;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    boolean includes(long storageId) {
        return founders.stream().anyMatch(founder -> founder.storageId == storageId);
    }

    boolean isSoleFounder(String name) {
        return founders.size() == 1 && founders.get(0).name.equals(name);
    }

    String describeCluster() {
        return "cluster " + Long.toHexString(clusterId());
    }
}
