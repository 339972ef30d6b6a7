package io.hedgerow.internal.rabia;

import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.quorum.Quorums;
import io.hedgerow.internal.rabia.Message.Decided;
import io.hedgerow.internal.rabia.Message.Proposal;
import io.hedgerow.internal.rabia.Message.State;
import io.hedgerow.internal.rabia.Message.Step;
import io.hedgerow.internal.rabia.Message.Vote;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a voter has heard in one slot, and what follows from it by the paper's Weak-MVC.
 *
 * <pre>
 * from a quorum of   that all agree      that do not
 * proposals          state 1             state 0
 * states             a vote for that     the vote "?"
 * votes              the decision        the state of any definite vote, or else of the coin
 * </pre>
 *
 * Quorums meet and a voter speaks once in a round, so the definite votes of a phase all agree. If a quorum of them
 * decides, every quorum of that phase holds one, and all later states are the same.
 */
final class Rounds {
    private final long slot;
    private final Quorums quorums;
    private final Coin coin;

    /** By round, and then by sender. */
    private final NavigableMap<Integer, Map<Long, Step>> heard = new TreeMap<>();

    Rounds(long slot, Quorums quorums, Coin coin) {
        this.slot = slot;
        this.quorums = quorums;
        this.coin = coin;
    }

    void hear(long voter, Step step) {
        heard.computeIfAbsent(step.round(), round -> new TreeMap<>()).putIfAbsent(voter, step);
    }

    /** The messages of a round, by sender. */
    Map<Long, Step> in(int round) {
        return heard.getOrDefault(round, Map.of());
    }

    /** The decision, if a quorum has cast the same definite vote in some phase. */
    @Nullable
    Decided decision() {
        for (Map<Long, Step> round : heard.values()) {
            Step vote = first(round.values(), Rounds::isDefiniteVote);
            if (vote != null && isQuorum(round, vote::equals)) return new Decided(slot, vote.name());
        }
        return null;
    }

    /**
     * What a voter that last spoke in this round says next, if it can say anything yet. One that is behind repeats a
     * message of the latest round as its own. So nobody needs the messages of old rounds, which their senders have
     * overwritten, and a voter that alone hears a quorum carries the others along.
     */
    @Nullable
    Step after(int spoken) {
        if (heard.isEmpty()) return null;
        int latest = heard.lastKey();
        if (latest < spoken) return null;
        Step next = conclude(latest);
        if (next != null || latest == spoken || latest == 0) return next;
        Step own = conclude(latest - 1);
        return own != null ? own : in(latest).values().iterator().next();
    }

    /** The message of the following round, if a quorum has spoken in this one. */
    private @Nullable Step conclude(int number) {
        Map<Long, Step> round = in(number);
        if (!isQuorum(round, step -> true)) return null;
        Collection<Step> steps = round.values();
        Step any = steps.iterator().next();
        Step agreed = first(steps, step -> isQuorum(round, other -> Objects.equals(step.name(), other.name())));
        if (any instanceof Proposal) return new State(slot, 1, agreed == null ? null : agreed.name());
        if (any instanceof State state) {
            if (agreed != null) return new Vote(slot, state.phase(), agreed.name(), true);
            return new Vote(slot, state.phase(), nameIn(steps), false);
        }
        int phase = ((Vote) any).phase();
        Step definite = first(steps, Rounds::isDefiniteVote);
        if (definite != null) return new State(slot, phase + 1, definite.name());
        return new State(slot, phase + 1, coin.showsOne(slot, phase) ? nameIn(steps) : null);
    }

    /** Only one batch can have a quorum of proposals, so all states and votes that have a name have the same. */
    private static BatchId nameIn(Collection<Step> steps) {
        Step named = Objects.requireNonNull(first(steps, step -> step.name() != null));
        return Objects.requireNonNull(named.name());
    }

    private boolean isQuorum(Map<Long, Step> round, Predicate<Step> test) {
        return quorums.isQuorum(voter -> {
            Step step = round.get(voter);
            return step != null && test.test(step);
        });
    }

    private static boolean isDefiniteVote(Step step) {
        return step instanceof Vote vote && vote.definite();
    }

    private static @Nullable Step first(Collection<Step> steps, Predicate<Step> test) {
        for (Step step : steps) {
            if (test.test(step)) return step;
        }
        return null;
    }
}
