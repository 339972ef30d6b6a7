package io.hedgerow.internal.storage;

import io.hedgerow.internal.history.Grant;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.nio.ByteBuffer;

/**
 * What one replica has had to do with its group's witness: the last epoch in which it asked for a grant or learned of
 * one, and that grant. The epoch is in the record's tag, so damage costs only the grant, which can be asked for again. It
 * belongs to the loop.
 */
public final class GrantLog {
    /** The last such record that recovery has read. */
    static final class Found {
        private long epoch;
        private Grant grant = Grant.NONE;

        void read(long tagged, ByteBuffer payload) {
            epoch = tagged;
            grant = payload.hasRemaining() ? new Grant(tagged, new Decoder(payload).ids()) : Grant.NONE;
        }
    }

    private final long group;
    private final Journal journal;
    private long epoch;
    private Grant grant;
    /** Zero for a record from before this start, whose number does not matter: the first trim logs it again. */
    private long record;

    GrantLog(long group, Journal journal, Found found) {
        this.group = group;
        this.journal = journal;
        epoch = found.epoch;
        grant = found.grant;
    }

    /** The last epoch that has, or may come to have, a grant as far as this replica knows; or 0. */
    public long markedEpoch() {
        return epoch;
    }

    public Grant grant() {
        return grant;
    }

    /** Notes that this replica is about to ask. */
    public void mark(long asking) {
        if (asking <= epoch) return;
        epoch = asking;
        grant = Grant.NONE;
        append();
    }

    /** Saves a grant lazily: the witness has it for as long as it matters. */
    public void save(Grant learned) {
        if (learned.epoch() < epoch) return;
        epoch = learned.epoch();
        grant = learned;
        append();
    }

    /** Runs the action once all that has been logged so far is synced: the mark, the prefix and any votes. */
    public void whenSynced(Runnable action) {
        long last = journal.lastRecord();
        if (journal.isDurable(last)) action.run();
        else journal.whenDurable(last, action);
    }

    void moveAbove(long boundary) {
        if (epoch != 0 && record < boundary) append();
    }

    private void append() {
        byte[] payload =
                grant.epoch() == epoch ? new Encoder().ids(grant.half()).toByteArray() : RecordKind.NO_PAYLOAD;
        record = journal.append(group, RecordKind.GRANT.tag(epoch), payload);
    }
}
