package io.hedgerow.internal.link;

import io.hedgerow.internal.wire.Encoder;
import java.util.function.Consumer;

/** Groups' messages for one peer, which a shard has framed so that the node's loop need only copy them to a link. */
public final class GroupFrames {
    final Encoder bytes;

    public GroupFrames(int expectedBytes) {
        bytes = new Encoder(expectedBytes);
    }

    public void add(long group, Consumer<Encoder> message) {
        Link.writeMessage(bytes, Link.Frame.GROUP, group, message);
    }

    public int sizeBytes() {
        return bytes.size();
    }
}
