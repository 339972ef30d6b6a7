package io.hedgerow.internal.client;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Master;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.Optional;

/** What a client learns on opening a group. The id keeps its handle from reaching a later group of the same name. */
record GroupInfo(long id, String name, GroupOptions options, Optional<Master.Tenure> master) {
    static GroupInfo read(Decoder in) {
        return new GroupInfo(in.varint(), in.string(), Codecs.readOptions(in), Codecs.readTenure(in));
    }

    void write(Encoder out) {
        Definition.writeOptions(options, address(out));
        Codecs.writeTenure(master, out);
    }

    /** Writes the fields that name this group in a request. */
    Encoder address(Encoder out) {
        return out.varint(id).string(name);
    }
}
