package io.hedgerow.internal.shard;

import io.hedgerow.internal.link.Peer;
import io.hedgerow.internal.link.PeerTable;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.shared.Trust;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the node's loop knew at one instant of the other members and of this one's standing. A remote shard acts on the
 * latest that it was sent, which changes only between its steps. The fields mean what the methods of {@link Peers} and
 * {@link Trust} do.
 */
record Outlook(
        List<Long> reachable,
        Map<Long, Contact> contacts,
        int ownLevel,
        boolean awaitsRecalls,
        long doubt,
        String reason,
        boolean vouchesForItself,
        boolean witnessVouches) {
    /** A member with an open link. A shard must not look inside {@code peer}, and only hands it back to send. */
    record Contact(Peer peer, String name, long roundTrip, int level, boolean vouches, boolean doubted) {}

    static Outlook of(PeerTable peers, Trust trust) {
        Map<Long, Contact> contacts = new HashMap<>();
        for (Peer peer : peers.all()) {
            long id = peer.storageId();
            contacts.put(
                    id,
                    new Contact(
                            peer,
                            peer.name(),
                            peers.roundTrip(id),
                            peers.levelOf(id),
                            trust.isVouchedForBy(id),
                            trust.doubts(id)));
        }
        return new Outlook(
                peers.reachable(),
                contacts,
                peers.levelOf(peers.self()),
                trust.awaitsRecalls(),
                trust.doubt(),
                trust.reason(),
                trust.isVouchedForBy(peers.self()),
                trust.isVouchedForByWitness());
    }
}
