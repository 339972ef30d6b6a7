package io.hedgerow.internal.node;

import io.hedgerow.internal.node.Link.Frame;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Levels;
import java.util.function.LongSupplier;

/**
 * What two members tell each other so that either notices if its directory goes back. When a link opens, each first says
 * how far it last saw the other get. From then on each reports its own progress, ahead of the votes that rest on it.
 */
final class Testimony {
    private final Witness witness;
    private final RollbackGuard guard;
    private final LongSupplier durableRecord;

    Testimony(Witness witness, RollbackGuard guard, LongSupplier durableRecord) {
        this.witness = witness;
        this.guard = guard;
        this.durableRecord = durableRecord;
    }

    void opened(Link link, Peer peer) {
        if (link.level() >= Levels.SECOND) link.send(Frame.RECALL, witness.recall(peer.storageId)::write);
        else guard.excuse(peer.name);
    }

    void onRecall(Link link, Peer peer, Decoder in) {
        link.testified = true;
        guard.recalled(peer.name, Mark.read(in), durableRecord.getAsLong());
        report(link);
    }

    void onMark(Peer peer, Decoder in) {
        witness.saw(peer.storageId, Mark.read(in));
    }

    /** Sends this member's mark, if it has moved. */
    void report(Link link) {
        long durable = durableRecord.getAsLong();
        if (!link.testified || durable == link.reportedRecord || !guard.mayReportProgress()) return;
        if (link.send(Frame.MARK, new Mark(guard.run(), durable)::write)) link.reportedRecord = durable;
    }

    void lost() {
        witness.saveSoon();
    }

    void unreachable(String member) {
        guard.excuse(member);
    }
}
