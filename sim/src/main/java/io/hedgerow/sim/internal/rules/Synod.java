package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Every promise and vote that acceptors have ever synced, and the rules of Paxos for one slot. */
final class Synod {
    /** A ballot for every {@code stride}th slot from {@code from} up to, but without, {@code to}. */
    record Span(long from, long to, int stride, Ballot ballot) {
        boolean covers(long slot) {
            return from <= slot && slot < to && (slot - from) % stride == 0;
        }
    }

    private record Cast(Ballot ballot, Value value) {}

    private record Proposal(long slot, Ballot ballot) {}

    private static final class Acceptor {
        final Set<Span> promises = new HashSet<>();
        final Set<Span> votesForEmpty = new HashSet<>();
        final Map<Long, List<Cast>> votes = new HashMap<>();
    }

    private static final Comparator<Ballot> ORDER =
            Comparator.comparingLong(Ballot::round).thenComparingLong(Ballot::member);

    private final List<Long> voters;
    private final Quorums quorums;
    private final Map<Long, Acceptor> acceptors = new HashMap<>();
    private final Map<Proposal, Value> proposals = new HashMap<>();

    Synod(Quorums quorums) {
        this.quorums = quorums;
        voters = quorums.voters();
    }

    static boolean isBelow(Ballot one, Ballot other) {
        return ORDER.compare(one, other) < 0;
    }

    void promiseSynced(long member, Span span) {
        acceptor(member).promises.add(span);
    }

    void voteSynced(long member, long slot, SlotState state) {
        acceptor(member)
                .votes
                .computeIfAbsent(slot, any -> new ArrayList<>(1))
                .add(new Cast(Ballot.of(state), state.values().get(0)));
    }

    void votesForEmptySynced(long member, Span span) {
        acceptor(member).votesForEmpty.add(span);
    }

    void votes(CoreView core, long slot, Ballot ballot) {
        if (isBelow(ballot, promised(core.self, slot)) && !hasVoted(core.self, slot, ballot)) {
            core.broke(Promise.KEPT_WORD, "votes in slot " + slot + " under a lower ballot than it promised");
        }
    }

    void reportsPromise(CoreView core, long slot, Ballot ballot) {
        if (isBelow(promised(core.self, slot), ballot)) {
            core.broke(Promise.SYNCED_FIRST, "reports a promise for slot " + slot + " that it has not synced");
        }
    }

    void reportsVote(CoreView core, long slot, Ballot ballot) {
        if (!hasVoted(core.self, slot, ballot)) {
            core.broke(Promise.SYNCED_FIRST, "reports a vote in slot " + slot + " that it has not synced");
        }
    }

    /**
     * Lamport's condition for phase 2: a quorum has promised the ballot, and none of it has voted since the last
     * ballot that had this value. Otherwise another value may have been chosen.
     */
    void proposes(CoreView core, long slot, Ballot ballot, Value value) {
        Value earlier = proposals.putIfAbsent(new Proposal(slot, ballot), value);
        if (earlier != null) {
            if (!earlier.equals(value))
                core.broke(Promise.SAFE_PROPOSALS, "proposes twice in one ballot of slot " + slot);
            return;
        }
        if (!quorums.recover(voter -> !isBelow(promised(voter, slot), ballot))) {
            core.broke(Promise.REAL_QUORUMS, "proposes in slot " + slot + " without a quorum's synced promises");
            return;
        }
        Ballot adopted = lastBallotFor(slot, value, ballot);
        Predicate<Cast> inBetween =
                cast -> isBelow(cast.ballot, ballot) && (adopted == null || isBelow(adopted, cast.ballot));
        if (!quorums.recover(voter -> !isBelow(promised(voter, slot), ballot)
                && votesOf(voter, slot).stream().noneMatch(inBetween))) {
            core.broke(Promise.SAFE_PROPOSALS, "proposes " + value + " in slot " + slot + " against a later vote");
        }
    }

    private @Nullable Ballot lastBallotFor(long slot, Value value, Ballot below) {
        Ballot last = null;
        for (long voter : voters) {
            for (Cast cast : votesOf(voter, slot)) {
                boolean later = last == null || isBelow(last, cast.ballot);
                if (later && isBelow(cast.ballot, below) && cast.value.equals(value)) last = cast.ballot;
            }
        }
        return last;
    }

    /** Whether a quorum has synced a vote for the value under one ballot. */
    boolean isChosen(long slot, Value value) {
        for (long voter : voters) {
            for (Cast cast : votesOf(voter, slot)) {
                if (cast.value.equals(value)
                        && quorums.commit(other -> votesOf(other, slot).contains(cast))) {
                    return true;
                }
            }
        }
        return false;
    }

    void requireChosen(CoreView core, long slot, Value value) {
        if (isChosen(slot, value)) return;
        core.broke(
                Promise.REAL_QUORUMS,
                "takes " + value + " for chosen in slot " + slot + " without a quorum's synced votes");
    }

    private Ballot promised(long member, long slot) {
        Ballot highest = Ballot.ZERO;
        for (Span span : acceptor(member).promises) {
            if (span.covers(slot) && isBelow(highest, span.ballot)) highest = span.ballot;
        }
        return highest;
    }

    private boolean hasVoted(long member, long slot, Ballot ballot) {
        for (Cast cast : votesOf(member, slot)) {
            if (cast.ballot.equals(ballot)) return true;
        }
        return false;
    }

    private List<Cast> votesOf(long member, long slot) {
        Acceptor acceptor = acceptor(member);
        List<Cast> named = acceptor.votes.getOrDefault(slot, List.of());
        if (acceptor.votesForEmpty.isEmpty()) return named;
        List<Cast> all = new ArrayList<>(named);
        for (Span span : acceptor.votesForEmpty) {
            if (span.covers(slot)) all.add(new Cast(span.ballot, Value.EMPTY));
        }
        return all;
    }

    private Acceptor acceptor(long member) {
        return acceptors.computeIfAbsent(member, any -> new Acceptor());
    }
}
