package io.hedgerow.internal.client.protocol;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;

/**
 * Where a placed group's calls can go.
 *
 * @param version that of the group's plan, so the higher is the newer
 * @param members their names, best first; none if the group is not placed
 */
public record Replicas(long version, List<String> members) {
    public static final Replicas NONE = new Replicas(0, List.of());

    public static Replicas read(Decoder in) {
        return new Replicas(in.varint(), in.list(Decoder::string));
    }

    public void write(Encoder out) {
        out.varint(version).list(members, Codecs::writeString);
    }

    public Replicas orNewer(Replicas other) {
        return other.version > version ? other : this;
    }
}
