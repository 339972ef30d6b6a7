package io.hedgerow.internal.client.protocol;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Master;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import java.util.Optional;

/**
 * What a client learns on opening a group. The id keeps its handle from reaching a later group of the same name.
 *
 * @param options only the state machines and the master's lease are sure to be the group's
 */
public record GroupInfo(long id, String name, GroupOptions options, Optional<Master.Tenure> master, Replicas replicas) {
    public static GroupInfo read(Decoder in) {
        return new GroupInfo(
                in.varint(),
                in.string(),
                Codecs.readOptions(in),
                Codecs.readTenure(in),
                in.remaining() == 0 ? Replicas.NONE : Replicas.read(in));
    }

    /** A client has no use for the other options, and one of release 1.0.0 could not read them all. */
    public void write(int callersLevel, Encoder out) {
        GroupOptions plain = GroupOptions.of(options.machines().toArray(String[]::new));
        if (!options.masterLease().isZero()) plain = plain.withMaster(options.masterLease());
        Definition.writeOptions(plain, address(out));
        Codecs.writeTenure(master, out);
        if (callersLevel > Levels.FIRST) replicas.write(out);
    }

    /** Writes the fields that name this group in a request. */
    public Encoder address(Encoder out) {
        return out.varint(id).string(name);
    }
}
