package io.hedgerow.internal.mencius;

import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.mencius.Message.Chosen;
import io.hedgerow.internal.mencius.Message.Reserved;
import io.hedgerow.internal.mencius.Message.Skip;
import io.hedgerow.internal.mencius.Message.Suggest;
import io.hedgerow.internal.quorum.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * Spends this voter's own slots, each once: on a suggestion (the paper's rule 1) or a skip (rule 2).
 *
 * <p>Others act on a skip with no quorum behind it, and ballot zero can never be replaced, so a crash must not make the
 * owner forget either. Rather than sync before each, it reserves slots far ahead, and speaks only of slots whose
 * reservation is durable. After a restart it does not know how it spent them: it resumes at the end of the reservation
 * and revokes the rest like anybody else's.
 */
final class Owner {
    static final long RESERVATION_SLOTS = 100_000;
    static final int MAX_OPEN_SUGGESTIONS = 256;
    static final long MAX_OPEN_BYTES = 8L * Value.FULL_BYTES;

    /** The paper's α: a voter is told of skips at once when it is owed more than this many. */
    static final int MAX_OWED_SKIPS = 20;

    /** The bounds of the paper's τ, the longest that a skip waits for a message to ride on. */
    static final long MIN_SKIP_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    static final long MAX_SKIP_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private record Suggestion(Suggest message, Tally votes) {}

    private final Host<Message> host;
    private final SlotOwners owners;
    private final Electorate<Message> electorate;
    private final Header header;
    private final Acceptor acceptor;
    private final Learner learner;

    /** The suggestions that the prefix has not reached, by slot. */
    private final NavigableMap<Long, Suggestion> open = new TreeMap<>();

    private final List<Long> newlyChosen = new ArrayList<>(0);

    /** For each voter, the slot up to which it has been sent this owner's skips. */
    private final long[] told;

    /** The paper's I: the next own slot to spend. */
    private long next;

    /** The slots from here to {@link #next} are skipped. */
    private long skippedFrom;

    private long abandonedBelow;
    private long durableBelow;
    private long openBytes;
    private long skipsDueAt = Host.NEVER;

    Owner(
            Host<Message> host,
            SlotOwners owners,
            Electorate<Message> electorate,
            Header header,
            Acceptor acceptor,
            Learner learner) {
        this.host = host;
        this.owners = owners;
        this.electorate = electorate;
        this.header = header;
        this.acceptor = acceptor;
        this.learner = learner;
        next = owners.slotFrom(host.self(), Math.max(header.reserved, host.prefix() + 1));
        skippedFrom = next;
        abandonedBelow = next;
        told = new long[electorate.size()];
        Arrays.fill(told, next);
    }

    long next() {
        return next;
    }

    /** Own slots below here that are still unsettled will not be settled at ballot zero. */
    long abandonedBelow() {
        return abandonedBelow;
    }

    /** The end of the reservation, as far as it is known to be durable. */
    long durableBelow() {
        return durableBelow;
    }

    boolean hasRoom() {
        return open.size() < MAX_OPEN_SUGGESTIONS && openBytes < MAX_OPEN_BYTES;
    }

    long openBytes() {
        return openBytes;
    }

    void suggest(Value value) {
        Suggest suggest = new Suggest(skips(), value);
        moveTo(next + owners.stride());
        skippedFrom = next;
        Arrays.fill(told, next);
        open.put(suggest.slot(), new Suggestion(suggest, electorate.newTally()));
        openBytes += value.sizeBytes();
        for (long other : electorate.others()) send(other, suggest);
        learner.suggested(suggest.slot(), value);
        acceptor.vote(host.self(), suggest.slot(), value, skips());
    }

    void onVote(long from, long slot) {
        Suggestion suggestion = open.get(slot);
        if (suggestion == null || !suggestion.votes().add(from)) return;
        learner.chosen(slot, suggestion.message().value());
        newlyChosen.add(slot);
    }

    /** Skips the unspent own slots up to this one, so that they do not hold it up. */
    void skipThrough(long slot) {
        if (slot < next) return;
        moveTo(owners.alignWith(next, slot + 1));
        if (next <= durableBelow) learner.noOp(skips());
        else host.sendWhenDurable(host.self(), new Skip(skips()));
    }

    /** Votes for another's suggestion. The skips that it causes ride on the vote (the paper's optimization 1). */
    void answer(long suggester, Suggest suggest) {
        skipThrough(suggest.slot());
        if (acceptor.vote(suggester, suggest.slot(), suggest.value(), skips()))
            told[electorate.indexOf(suggester)] = next;
    }

    /** Leaves a range that is being revoked in one step, where trying slot after slot would fail in each. */
    void abandon(Range revoked) {
        abandonedBelow = Math.max(abandonedBelow, revoked.to());
        skipThrough(revoked.to() - 1);
    }

    void onReserved(long below) {
        durableBelow = Math.max(durableBelow, below);
    }

    /** Follows the prefix, and returns the last slot in which a suggestion has just lost to a no-op, or 0. */
    long learned(long slot, Value value) {
        long lost = 0;
        while (!open.isEmpty() && open.firstKey() <= slot) {
            Suggest settled = open.pollFirstEntry().getValue().message();
            openBytes -= settled.value().sizeBytes();
            if (settled.slot() < slot || value.isEmpty()) lost = settled.slot();
        }
        skipThrough(slot);
        return lost;
    }

    /** Repeats the suggestions that still need this voter's vote. */
    void resendTo(long voter) {
        for (Suggestion suggestion : open.values()) {
            Tally votes = suggestion.votes();
            if (!votes.isQuorum() && !votes.contains(voter)) send(voter, suggestion.message());
        }
    }

    /** Announces what was chosen and the skips that have waited long enough, and returns when to be called next. */
    long flush() {
        if (!newlyChosen.isEmpty()) {
            electorate.sendToOthers(new Chosen(List.of(), List.copyOf(newlyChosen)));
            newlyChosen.clear();
        }
        boolean owing = false;
        for (long other : electorate.others()) {
            long owed = (next - told[electorate.indexOf(other)]) / owners.stride();
            if (owed > MAX_OWED_SKIPS || (owed > 0 && host.now() >= skipsDueAt)) sendSkips(other);
            else owing |= owed > 0;
        }
        if (!owing) skipsDueAt = Host.NEVER;
        else if (skipsDueAt == Host.NEVER) skipsDueAt = host.now() + skipDelayNanos();
        return skipsDueAt;
    }

    void sendSkips(long voter) {
        told[electorate.indexOf(voter)] = next;
        if (skippedFrom < next) send(voter, new Skip(skips()));
    }

    private long skipDelayNanos() {
        return Math.min(MAX_SKIP_DELAY_NANOS, Math.max(MIN_SKIP_DELAY_NANOS, electorate.roundTripNanos() / 4));
    }

    private Range skips() {
        return new Range(skippedFrom, next);
    }

    /** Going back would spend a slot twice, and leaving its own slots would spend another voter's. */
    private void moveTo(long slot) {
        if (slot <= next || owners.ownerOf(slot) != host.self()) {
            throw new InvariantViolation("an owner moves to a slot that is spent or not its own", next, slot);
        }
        next = slot;
        if (next + RESERVATION_SLOTS / 2 <= header.reserved) return;
        header.reserved = next + RESERVATION_SLOTS;
        header.store();
        host.sendWhenDurable(host.self(), new Reserved(header.reserved));
    }

    private void send(long voter, Message aboutOwnSlots) {
        if (next <= durableBelow) host.send(voter, aboutOwnSlots);
        else host.sendWhenDurable(voter, aboutOwnSlots);
    }
}
