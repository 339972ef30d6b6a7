package io.hedgerow.internal.link;

import io.hedgerow.internal.identity.Mark;
import io.hedgerow.internal.identity.PeerMarks;
import io.hedgerow.internal.identity.RollbackGuard;
import io.hedgerow.internal.link.Link.Frame;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Levels;
import java.util.function.LongSupplier;

/**
 * What two members tell each other so that either notices if its directory goes back. When a link opens, each first says
 * how far it last saw the other get. From then on each reports its own progress, ahead of the votes that rest on it.
 * It belongs to the loop.
 */
public final class MarkExchange {
    private final PeerMarks marks;
    private final RollbackGuard guard;
    private final LongSupplier durableRecord;

    public MarkExchange(PeerMarks marks, RollbackGuard guard, LongSupplier durableRecord) {
        this.marks = marks;
        this.guard = guard;
        this.durableRecord = durableRecord;
    }

    void opened(Link link, Peer peer) {
        if (link.level() >= Levels.SECOND) link.send(Frame.RECALL, marks.recall(peer.storageId)::write);
        else guard.excuse(peer.name);
    }

    void onRecall(Link link, Peer peer, Decoder in) {
        link.recalled = true;
        guard.recalled(peer.name, Mark.read(in), durableRecord.getAsLong());
        if (peer.hello.isWitness()) guard.witnessHasRecalled();
        report(link);
    }

    /** The first may have come before the other end had admitted the link. Its mark shows that one has arrived. */
    void repeatRecall(Link link, Peer peer) {
        if (!link.marked && link.level() >= Levels.SECOND) opened(link, peer);
    }

    void onMark(Link link, Peer peer, Decoder in) {
        link.marked = true;
        marks.saw(peer.storageId, Mark.read(in));
    }

    /** Sends this member's mark, if it has moved. */
    void report(Link link) {
        long durable = durableRecord.getAsLong();
        if (!link.recalled || durable == link.reportedRecord || !guard.mayReportProgress()) return;
        if (link.send(Frame.MARK, new Mark(guard.run(), durable)::write)) link.reportedRecord = durable;
    }

    /** Whether some member has yet to say how far it saw this one get before it started. */
    boolean awaitsRecalls() {
        return guard.awaitsRecalls();
    }

    /** A member that was lost may come back from an older copy, so what it last reported is saved now. */
    void lost() {
        marks.saveSoon();
    }

    /** A member that cannot be dialled is not waited for, or one that is down would keep this one from voting. */
    void unreachable(String member) {
        guard.excuse(member);
    }
}
