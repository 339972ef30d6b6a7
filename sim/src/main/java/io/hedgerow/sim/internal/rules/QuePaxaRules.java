package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.ValueId;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.sim.internal.check.Violation.Promise;
import io.hedgerow.sim.internal.rules.Recorders.Proposal;
import io.hedgerow.sim.internal.rules.Recorders.Register;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** QuePaxa's rules: the paper's for recorders and proposers, and Hedgerow's own for who may use the top priority. */
final class QuePaxaRules implements Rules {
    private static final int RECORD = 0;
    private static final int RECORDED = 1;
    private static final int DECIDED = 3;
    private static final int ECHO = 10;

    /** How far beyond a change of leader the next term begins. The slots between are void. */
    private static final int WINDOW = 256;

    /** One core's lead, which was decided in a slot. */
    private record Reign(long decidedIn, long leader, long incarnation) {}

    private record Request(long slot, long step, long proposer, long incarnation) {}

    private final List<Long> voters;
    private final Recorders recorders;
    private final NavigableMap<Long, Reign> reignsByFirstSlot = new TreeMap<>();
    private final Map<Long, ValueId> leadersValues = new HashMap<>();
    private final Map<Request, Proposal> requests = new HashMap<>();

    QuePaxaRules(Quorums quorums) {
        voters = quorums.voters();
        recorders = new Recorders(quorums);
    }

    @Override
    public @Nullable String bindingName(int tag) {
        return switch (tag) {
            case RECORDED -> "a recorder's reply";
            case ECHO -> "an echo";
            default -> null;
        };
    }

    @Override
    public void sends(CoreView core, long to, int tag, Decoder message) {
        switch (tag) {
            case RECORD -> {
                Request request = new Request(message.varint(), message.varint(), core.self, message.varint());
                proposes(core, request, new Proposal(message.i64(), ValueId.read(message)));
            }
            case RECORDED -> {
                Request request = new Request(message.varint(), message.varint(), to, message.varint());
                replies(core, request, message.varint(), message.i64());
            }
            case DECIDED -> requireDecided(core, message.varint(), ValueId.read(message));
            case ECHO -> echoes(core, message.varint());
            default -> {}
        }
    }

    private void proposes(CoreView core, Request request, Proposal proposal) {
        long slot = request.slot;
        long before = request.step - 1;
        long phase = request.step % 4;
        if (phase != 0 && proposal.equals(requests.put(request, proposal))) return;
        if (request.step == Recorders.FIRST_STEP) {
            if (proposal.priority() == Recorders.TOP) usesTopPriority(core, slot, proposal.value());
            return;
        }
        boolean justified;
        if (phase == 0) {
            justified = recorders.isGreatestOfMajority(
                    slot, before, Register::previous, best -> best.value().equals(proposal.value()));
        } else if (phase == 1) {
            justified = recorders.isGreatestOfMajority(slot, before, Register::first, proposal::equals);
        } else {
            justified = recorders.isMajority(slot, before, register -> !Proposal.isAbove(proposal, register.best()));
        }
        if (!justified) {
            core.broke(
                    Promise.SAFE_PROPOSALS,
                    "enters step " + request.step + " of slot " + slot
                            + " with a proposal that no majority's synced registers lead to");
        }
    }

    private void usesTopPriority(CoreView core, long slot, ValueId value) {
        Map.Entry<Long, Reign> term = reignsByFirstSlot.floorEntry(slot);
        boolean leads = term != null
                && term.getValue().leader == core.self
                && term.getValue().incarnation == core.host.incarnation();
        ValueId earlier = leadersValues.putIfAbsent(slot, value);
        if (!leads || (earlier != null && !earlier.equals(value))) {
            core.broke(Promise.SAFE_PROPOSALS, "has no right to the top priority for " + value + " in slot " + slot);
        }
    }

    private void replies(CoreView core, Request request, long step, long priority) {
        Register register = recorders.at(request.slot, step).get(core.self);
        Proposal asked = step == request.step ? requests.get(request) : null;
        if (register == null || step < request.step || Proposal.isAbove(asked, register.best())) {
            core.broke(Promise.SYNCED_FIRST, "replies in slot " + request.slot + " without having synced the request");
            return;
        }
        boolean wantsFirst = step > request.step || step % 4 == 0;
        Proposal due = wantsFirst ? register.first() : step % 4 == 1 ? null : register.previous();
        if (priority != (due == null ? 0 : due.priority())) {
            core.broke(Promise.KEPT_WORD, "replies in slot " + request.slot + " with another proposal than it holds");
        }
    }

    private void echoes(CoreView core, long slot) {
        Register register = recorders.at(slot, Recorders.FIRST_STEP).get(core.self);
        if (register == null || register.first().priority() != Recorders.TOP) {
            core.broke(
                    Promise.SYNCED_FIRST, "echoes in slot " + slot + ", where the leader's proposal is not its first");
        }
    }

    @Override
    public void stores(CoreView core, long slot, SlotState state) {
        SlotState before = core.host.slots().get(slot);
        if (before != null && !Register.of(state).mayFollow(Register.of(before))) {
            core.broke(Promise.KEPT_WORD, "forgets or invents a proposal in slot " + slot);
        }
    }

    @Override
    public void voteSynced(long member, long slot, SlotState state) {
        recorders.synced(member, slot, Register.of(state));
    }

    /** Decisions are reported in the order of their slots, so the terms can be followed here. */
    @Override
    public void decides(CoreView core, long slot, Value value, boolean news) {
        if (!news) return;
        requireDecided(core, slot, value.id());
        if (reignsByFirstSlot.higherKey(slot) != null) core.broke(Promise.AGREEMENT, "decides the void slot " + slot);
        if (value.note().length == 0) return;
        Decoder lead = new Decoder(value.note());
        boolean endsThisTerm = lead.varint() == reignsByFirstSlot.size();
        Reign next = new Reign(slot, lead.i64(), lead.varint());
        if (endsThisTerm && (next.leader == Host.NOBODY || voters.contains(next.leader))) {
            reignsByFirstSlot.put(slot + WINDOW, next);
        }
    }

    @Override
    public void decidesEmpty(CoreView core, long first, long last) {
        Map.Entry<Long, Reign> next = reignsByFirstSlot.higherEntry(last);
        if (next == null || first <= next.getValue().decidedIn) Rules.super.decidesEmpty(core, first, last);
    }

    private void requireDecided(CoreView core, long slot, ValueId value) {
        if (recorders.isDecided(slot, value)) return;
        core.broke(
                Promise.REAL_QUORUMS,
                "decides " + value + " in slot " + slot + ", which no majority's synced registers fix");
    }
}
