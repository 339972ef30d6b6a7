package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/** What a voter keeps on disk besides its votes for commands. It changes only with a reservation or a revocation. */
final class Header {
    final BallotRanges promises;
    final BallotRanges noOpVotes;

    /** This member may have suggested in or skipped any of its slots below here, and has touched none of the rest. */
    long reserved;

    /** The highest round ever promised, which outlives the promise so that no ballot is made twice. */
    long highestRound;

    private final Host<Message> host;

    Header(Host<Message> host, SlotOwners owners) {
        this.host = host;
        promises = new BallotRanges(owners.stride());
        noOpVotes = new BallotRanges(owners.stride());
        if (host.header().length == 0) return;
        Decoder in = new Decoder(host.header());
        reserved = in.varint();
        highestRound = in.varint();
        for (BallotRange span : in.list(BallotRange::read)) promises.put(span.range(), span.ballot());
        for (BallotRange span : in.list(BallotRange::read)) noOpVotes.put(span.range(), span.ballot());
    }

    void store() {
        promises.dropThrough(host.prefix());
        noOpVotes.dropThrough(host.prefix());
        Encoder out = new Encoder().varint(reserved).varint(highestRound);
        host.storeHeader(out.list(promises.all(), BallotRange::write)
                .list(noOpVotes.all(), BallotRange::write)
                .toByteArray());
    }
}
