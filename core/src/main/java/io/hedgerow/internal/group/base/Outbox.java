package io.hedgerow.internal.group.base;

import io.hedgerow.internal.history.History;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.wire.Encoder;
import java.util.function.Consumer;

/** Sends a {@link Message} to this group's replica on another member. Used on the loop. */
public record Outbox(ReplicaLoop loop, History history, Peers peers, long group) {
    public void send(long member, Message kind, Consumer<Encoder> fields) {
        if (!loop.isStopped()) sendEvenIfStopped(member, kind, fields);
    }

    public void sendEvenIfStopped(long member, Message kind, Consumer<Encoder> fields) {
        loop.countMessage();
        peers.send(
                member,
                group,
                out -> fields.accept(out.u8(Message.ALL.indexOf(kind))
                        .varint(history.prefix())
                        .i64(history.checksum())));
    }
}
