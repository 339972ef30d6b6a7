package io.hedgerow.internal.node;

import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.history.Grant;
import io.hedgerow.internal.link.PeerTable;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.function.Consumer;

/** Answers the replicas' requests from the {@link GrantTable}, and tells the voters of grants. It belongs to the loop. */
final class WitnessDesk {
    private final PeerTable peers;
    private final Trust trust;
    private final Meters meters;
    final GrantTable table;

    WitnessDesk(
            PeerTable peers,
            Trust trust,
            GrantTable.Image saved,
            Environment environment,
            Meters meters,
            Consumer<Exception> onFailure) {
        this.peers = peers;
        this.trust = trust;
        this.meters = meters;
        table = new GrantTable(saved, environment, this::announce, onFailure);
    }

    /** Takes a replica's message. One that gets no answer is sent again. */
    void receive(long from, long group, Decoder in) {
        if (in.choice(Message.ALL) != Message.ASK_WITNESS) return;
        in.varint(); // the sender's prefix and checksum
        in.i64();
        Grant wanted = Grant.read(in);
        if (wanted.equals(Grant.NONE)) {
            Grant synced = table.grants().get(group);
            if (synced != null) tell(from, group, synced);
            return;
        }
        if (!wanted.half().contains(from)) throw new MalformedException("it asks for a half that it is not in");
        // Until the voters have said how far they saw the table get, it may be an old copy.
        if (trust.awaitsRecalls() || trust.doubt() != Trust.NO_DOUBT) return;
        Grant held = table.ask(group, wanted);
        if (held != null) tell(from, group, held);
    }

    /** A member may have missed a grant whose asker has died since. Nobody else would then know to end it. */
    void reached(long member) {
        table.grants().forEach((group, grant) -> tell(member, group, grant));
    }

    private void announce(long group, Grant grant) {
        meters.count("witness.granted");
        for (long member : peers.reachable()) tell(member, group, grant);
    }

    private void tell(long member, long group, Grant grant) {
        peers.send(member, group, out -> grant.write(out.u8(Message.ALL.indexOf(Message.WITNESS_GRANT))));
    }
}
