package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Mencius's rules. A revocation follows those of the {@link Synod}. An owner spends each of its slots once, on one
 * suggestion or a skip, and only within a reservation that it has synced.
 *
 * <p>A range may hold a hundred thousand slots. It is checked at its ends, and wherever its owner has suggested.
 */
final class MenciusRules implements Rules {
    private static final int SUGGEST = 0;
    private static final int VOTED = 1;
    private static final int SKIP = 2;
    private static final int CHOSEN = 3;
    private static final int PREPARE = 4;
    private static final int PROMISE = 5;
    private static final int ACCEPT = 6;
    private static final int ACCEPTED = 7;
    private static final int RESERVED = 12;

    private record Header(long reserved, List<Synod.Span> promises, List<Synod.Span> votesForEmpty) {}

    private final List<Long> voters;
    private final long firstSlot;
    private final Decisions decisions;
    private final Synod synod;
    private final NavigableMap<Long, Value> suggestions = new TreeMap<>();
    private final Map<Long, Long> reserved = new HashMap<>();

    MenciusRules(Agreed rota, Decisions decisions, Quorums quorums) {
        Encoder out = new Encoder();
        rota.write(out);
        Decoder in = new Decoder(out.toByteArray());
        voters = Voters.read(in).members();
        firstSlot = in.varint();
        this.decisions = decisions;
        synod = new Synod(quorums);
    }

    @Override
    public @Nullable String bindingName(int tag) {
        return switch (tag) {
            case VOTED, ACCEPTED -> "a vote";
            case PREPARE -> "a new ballot";
            case PROMISE -> "a promise";
            case RESERVED -> "word of its reservation";
            default -> null;
        };
    }

    @Override
    public void sends(CoreView core, long to, int tag, Decoder message) {
        switch (tag) {
            case SUGGEST -> {
                Synod.Span skipped = range(message, Ballot.ZERO);
                skips(core, skipped);
                suggests(core, skipped.to(), Value.read(message));
            }
            case VOTED -> {
                synod.reportsVote(core, message.varint(), Ballot.ZERO);
                skips(core, range(message, Ballot.ZERO));
            }
            case SKIP -> skips(core, range(message, Ballot.ZERO));
            case CHOSEN -> announces(core, message.list(in -> range(in, Ballot.ZERO)), message.list(Decoder::varint));
            case PROMISE, ACCEPTED -> answersRevoker(core, tag, range(message, Ballot.read(message)), message.varint());
            case ACCEPT -> proposes(core, range(message, Ballot.read(message)), message);
            default -> {}
        }
    }

    private void suggests(CoreView core, long slot, Value value) {
        requireReserved(core, slot);
        Value earlier = suggestions.putIfAbsent(slot, value);
        if (earlier != null && !earlier.equals(value)) {
            core.broke(Promise.SAFE_PROPOSALS, "suggests a second command in slot " + slot);
        } else if (Value.EMPTY.equals(decisions.at(slot)) && !synod.isChosen(slot, Value.EMPTY)) {
            core.broke(Promise.KEPT_WORD, "suggests in slot " + slot + ", which it had skipped");
        }
    }

    private void skips(CoreView core, Synod.Span range) {
        for (long slot : samples(range)) {
            requireReserved(core, slot);
            if (suggestions.containsKey(slot))
                core.broke(Promise.KEPT_WORD, "skips slot " + slot + " after suggesting in it");
        }
    }

    private void requireReserved(CoreView core, long slot) {
        if (ownerOf(slot) != core.self)
            core.broke(Promise.SAFE_PROPOSALS, "spends slot " + slot + ", which is another's");
        if (!isReserved(slot))
            core.broke(Promise.SYNCED_FIRST, "spends slot " + slot + " beyond its synced reservation");
    }

    private boolean isReserved(long slot) {
        return slot < reserved.getOrDefault(ownerOf(slot), 0L);
    }

    private void announces(CoreView core, List<Synod.Span> empty, List<Long> commands) {
        for (Synod.Span range : empty) {
            for (long slot : samples(range)) synod.requireChosen(core, slot, Value.EMPTY);
        }
        for (long slot : commands) synod.requireChosen(core, slot, suggestions.getOrDefault(slot, Value.EMPTY));
    }

    private void answersRevoker(CoreView core, int tag, Synod.Span range, long prefix) {
        for (long slot : samples(range)) {
            if (slot <= prefix) continue;
            synod.reportsPromise(core, slot, range.ballot());
            if (tag == ACCEPTED) synod.reportsVote(core, slot, range.ballot());
        }
    }

    private void proposes(CoreView core, Synod.Span range, Decoder message) {
        Map<Long, Value> commands = new HashMap<>();
        for (int left = message.length(); left > 0; left--) commands.put(message.varint(), Value.read(message));
        for (long slot : samples(range)) {
            synod.proposes(core, slot, range.ballot(), commands.getOrDefault(slot, Value.EMPTY));
        }
    }

    @Override
    public void stores(CoreView core, long slot, SlotState state) {
        synod.votes(core, slot, Ballot.of(state));
    }

    /** A vote that only the owner has synced is a suggestion too: a revoker may find it. */
    @Override
    public void voteSynced(long member, long slot, SlotState state) {
        suggestions.putIfAbsent(slot, state.values().get(0));
        synod.voteSynced(member, slot, state);
    }

    @Override
    public void storesHeader(CoreView core, byte[] stored) {
        Header header = header(stored);
        if (header.reserved < reserved.getOrDefault(core.self, 0L))
            core.broke(Promise.KEPT_WORD, "takes back a reservation");
        for (Synod.Span votes : header.votesForEmpty) {
            synod.votes(core, votes.to() - votes.stride(), votes.ballot());
        }
    }

    @Override
    public void headerSynced(long member, byte[] stored) {
        Header header = header(stored);
        reserved.put(member, header.reserved);
        header.promises.forEach(span -> synod.promiseSynced(member, span));
        header.votesForEmpty.forEach(span -> synod.votesForEmptySynced(member, span));
    }

    @Override
    public void decides(CoreView core, long slot, Value value, boolean news) {
        if (news) synod.requireChosen(core, slot, value);
    }

    /** A slot is empty if its owner has skipped it for good, or if a revocation has chosen that. */
    @Override
    public void decidesEmpty(CoreView core, long first, long last) {
        for (long slot : suggestions.subMap(first, true, last, true).keySet()) {
            if (!decisions.has(slot)) synod.requireChosen(core, slot, Value.EMPTY);
        }
        for (long slot = Math.max(first, last + 1 - voters.size()); slot <= last; slot++) {
            if (!isReserved(slot) && !decisions.has(slot)) synod.requireChosen(core, slot, Value.EMPTY);
        }
    }

    @Override
    public void namesCandidate(CoreView core, long slot, Value value) {
        if (!isReserved(slot) || !value.equals(suggestions.getOrDefault(slot, value))) {
            core.broke(Promise.SAFE_PROPOSALS, "counts on a command in slot " + slot + " that a crash could replace");
        }
    }

    private long ownerOf(long slot) {
        return voters.get(Math.floorMod(slot - firstSlot, voters.size()));
    }

    private List<Long> samples(Synod.Span range) {
        if (range.from() == range.to()) return List.of();
        List<Long> slots = new ArrayList<>(List.of(range.from(), range.to() - range.stride()));
        for (long slot : suggestions.subMap(range.from(), range.to()).keySet()) {
            if (range.covers(slot)) slots.add(slot);
        }
        return slots;
    }

    private Header header(byte[] stored) {
        Decoder in = new Decoder(stored);
        long reservedBelow = in.varint();
        in.varint(); // the highest round
        return new Header(reservedBelow, in.list(this::span), in.list(this::span));
    }

    private Synod.Span span(Decoder in) {
        Synod.Span range = range(in, Ballot.ZERO);
        return new Synod.Span(range.from(), range.to(), range.stride(), Ballot.read(in));
    }

    private Synod.Span range(Decoder in, Ballot ballot) {
        long from = in.varint();
        return new Synod.Span(from, from + in.varint(), voters.size(), ballot);
    }
}
