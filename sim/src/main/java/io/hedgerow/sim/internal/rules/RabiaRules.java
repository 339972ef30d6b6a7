package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Rabia's rules. A voter says one thing in each round of a slot, and only what a quorum's durable messages of the round
 * before allow. A copy of another voter's message passes the same test as its original.
 */
final class RabiaRules implements Rules {
    private static final int PROPOSAL = 1;
    private static final int STATE = 2;
    private static final int VOTE = 3;
    private static final int DECIDED = 4;

    /** Round 0 holds the proposals, odd rounds the states, and the other even ones the votes. */
    private record Round(long slot, long number) {
        Round previous() {
            return new Round(slot, number - 1);
        }
    }

    /** A proposal, a state or a vote. Without a name it is for a null slot. */
    private record Said(Round round, @Nullable BatchId name, boolean unsure) {
        static Said read(int tag, Decoder in) {
            long slot = in.varint();
            long stampOrPhase = in.varint();
            if (tag == PROPOSAL) return new Said(new Round(slot, 0), BatchId.read(in), false);
            Round round = new Round(slot, 2 * stampOrPhase - (tag == STATE ? 1 : 0));
            return new Said(round, nameIn(in), tag == VOTE && !in.bool());
        }

        static Said of(SlotState state) {
            Decoder in = new Decoder(state.state());
            return read(in.u8(), in);
        }

        boolean isFor(@Nullable BatchId batch) {
            return !unsure && Objects.equals(name, batch);
        }
    }

    private final Decisions decisions;
    private final Quorums quorums;

    /** All that was ever durable, by round and then by voter. */
    private final Map<Round, Map<Long, Said>> durable = new HashMap<>();

    private final Map<Long, Long> lastRounds = new HashMap<>();

    RabiaRules(Decisions decisions, Quorums quorums) {
        this.decisions = decisions;
        this.quorums = quorums;
    }

    @Override
    public @Nullable String bindingName(int tag) {
        return switch (tag) {
            case PROPOSAL -> "a proposal";
            case STATE -> "a state";
            case VOTE -> "a vote";
            default -> null;
        };
    }

    @Override
    public void sends(CoreView core, long to, int tag, Decoder message) {
        if (tag == DECIDED) {
            requireChosen(core, message.varint(), nameIn(message));
        } else if (bindingName(tag) != null) {
            Said said = Said.read(tag, message);
            if (!said.equals(in(said.round).get(core.self)))
                core.broke(Promise.SYNCED_FIRST, "sends " + said + ", which it has not synced");
        }
    }

    @Override
    public void stores(CoreView core, long slot, SlotState state) {
        Said said = Said.of(state);
        if (said.round.slot != slot || slot != core.host.prefix() + 1)
            core.broke(Promise.SAFE_PROPOSALS, "says " + said + " with a prefix of " + core.host.prefix());
        SlotState before = core.host.slots().get(slot);
        if (before != null && Said.of(before).round.number >= said.round.number)
            core.broke(Promise.KEPT_WORD, "says " + said + " after " + Said.of(before));
        if (before != null && !before.values().equals(state.values()))
            core.broke(Promise.KEPT_WORD, "lets go of the batch that it proposed in slot " + slot);
        if (!isAllowed(said, state))
            core.broke(Promise.SAFE_PROPOSALS, "says " + said + " after the round " + in(said.round.previous()));
    }

    private boolean isAllowed(Said said, SlotState state) {
        long number = said.round.number;
        if (number == 0)
            return state.values().size() == 1
                    && Objects.equals(nameOf(state.values().get(0)), said.name);
        Round previous = said.round.previous();
        if (number == 1) return said.name == null || hasQuorum(previous, proposal -> proposal.isFor(said.name));
        if (!hasQuorum(previous, any -> true)) return false;
        if (number % 2 == 1) {
            boolean mayToss = hasQuorum(previous, Said::unsure)
                    && (said.name == null || hasAny(previous, vote -> said.name.equals(vote.name)));
            return mayToss || hasAny(previous, vote -> vote.isFor(said.name));
        }
        if (!said.unsure) return hasQuorum(previous, other -> other.isFor(said.name));
        return said.name != null
                && hasAny(previous, other -> other.isFor(said.name))
                && hasAny(previous, other -> other.isFor(null));
    }

    @Override
    public void voteSynced(long member, long slot, SlotState state) {
        Said said = Said.of(state);
        durable.computeIfAbsent(said.round, round -> new HashMap<>()).put(member, said);
        lastRounds.merge(slot, said.round.number, Math::max);
    }

    @Override
    public void decides(CoreView core, long slot, Value value, boolean news) {
        BatchId name = nameOf(value);
        if (name == null) core.broke(Promise.SAFE_PROPOSALS, "decides " + value + ", which is not one batch");
        else if (news) requireChosen(core, slot, name);
    }

    @Override
    public void decidesEmpty(CoreView core, long first, long last) {
        for (long slot = first; slot <= last; slot++) {
            if (!decisions.has(slot)) requireChosen(core, slot, null);
        }
    }

    private void requireChosen(CoreView core, long slot, @Nullable BatchId name) {
        for (long number = 2; number <= lastRounds.getOrDefault(slot, 0L); number += 2) {
            if (hasQuorum(new Round(slot, number), vote -> vote.isFor(name))) return;
        }
        core.broke(Promise.REAL_QUORUMS, "decides " + name + " in slot " + slot + " without a quorum of votes");
    }

    private boolean hasQuorum(Round round, Predicate<Said> test) {
        Map<Long, Said> said = in(round);
        return quorums.isQuorum(voter -> said.containsKey(voter) && test.test(said.get(voter)));
    }

    private boolean hasAny(Round round, Predicate<Said> test) {
        return in(round).values().stream().anyMatch(test);
    }

    private Map<Long, Said> in(Round round) {
        return durable.getOrDefault(round, Map.of());
    }

    private static @Nullable BatchId nameIn(Decoder in) {
        return in.bool() ? BatchId.read(in) : null;
    }

    /** Null unless the value is one batch and no note. */
    private static @Nullable BatchId nameOf(Value value) {
        List<Batch> batches = value.batches();
        return value.note().length == 0 && batches.size() == 1 ? batches.get(0).id() : null;
    }
}
