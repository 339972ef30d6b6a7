package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.sim.internal.check.Violation.Promise;
import org.jspecify.annotations.Nullable;

/** Multi-Paxos's rules: those of the {@link Synod} in every slot, under one promise for them all. */
final class PaxosRules implements Rules {
    private static final int PROMISE = 1;
    private static final int ACCEPT = 2;
    private static final int ACCEPTED = 3;

    private final Synod synod;

    PaxosRules(Quorums quorums) {
        synod = new Synod(quorums);
    }

    @Override
    public @Nullable String bindingName(int tag) {
        return switch (tag) {
            case PROMISE -> "a promise";
            case ACCEPTED -> "a vote";
            default -> null;
        };
    }

    @Override
    public void sends(CoreView core, long to, int tag, Decoder message) {
        if (tag != PROMISE && tag != ACCEPT && tag != ACCEPTED) return;
        Ballot ballot = Ballot.read(message);
        long slot = message.varint();
        if (tag == ACCEPT) {
            synod.proposes(core, slot, ballot, Value.read(message));
            return;
        }
        // A vote is a promise too, or a late proposal of a lower ballot could replace it.
        synod.reportsPromise(core, slot, ballot);
        if (tag == ACCEPTED) synod.reportsVote(core, slot, ballot);
    }

    @Override
    public void stores(CoreView core, long slot, SlotState state) {
        synod.votes(core, slot, Ballot.of(state));
    }

    @Override
    public void voteSynced(long member, long slot, SlotState state) {
        synod.voteSynced(member, slot, state);
    }

    @Override
    public void storesHeader(CoreView core, byte[] header) {
        byte[] before = core.host.header();
        if (before.length > 0 && Synod.isBelow(promiseIn(header), promiseIn(before))) {
            core.broke(Promise.KEPT_WORD, "lowers its promise");
        }
    }

    @Override
    public void headerSynced(long member, byte[] header) {
        synod.promiseSynced(member, new Synod.Span(0, Long.MAX_VALUE, 1, promiseIn(header)));
    }

    @Override
    public void decides(CoreView core, long slot, Value value, boolean news) {
        if (news) synod.requireChosen(core, slot, value);
    }

    private static Ballot promiseIn(byte[] header) {
        return Ballot.read(new Decoder(header));
    }
}
