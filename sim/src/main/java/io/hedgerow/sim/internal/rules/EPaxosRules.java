package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * EPaxos's rules. An instance is <i>chosen</i> once its owner's fast commit is durable, or a majority has durably
 * accepted one ballot. It is chosen only once, and of two chosen instances that conflict, neither a no-op, one covers
 * the other. Nothing but a chosen outcome is announced, logged or applied.
 */
final class EPaxosRules implements InstanceRules {
    /** All that was ever durable, or proposed, in one instance. */
    private static final class Facts {
        final EPaxosState.Id id;
        final Map<Long, EPaxosState> synced = new HashMap<>();
        final Map<Ballot, List<Long>> proposed = new HashMap<>();
        final Map<Ballot, Set<Long>> acceptors = new HashMap<>();
        EPaxosState.@Nullable Proposal proposal;
        EPaxosState.@Nullable Vote chosen;
        long slot = Long.MAX_VALUE;

        Facts(EPaxosState.Id id) {
            this.id = id;
        }

        EPaxosState syncedBy(long voter) {
            return synced.getOrDefault(voter, EPaxosState.BLANK);
        }
    }

    private static final int PRE_ACCEPT = 0;
    private static final int PRE_ACCEPTED = 1;
    private static final int ACCEPT = 2;
    private static final int ACCEPTED = 3;
    private static final int COMMIT = 4;
    private static final int RECOVER = 5;
    private static final int PROMISE = 6;
    private static final int VALIDATED = 8;

    private final List<Long> voters;
    private final Decisions decisions;
    private final List<NavigableMap<Long, Facts>> rows = new ArrayList<>();
    private final Set<BatchId> chosenBatches = new HashSet<>();

    /** A sync belongs to no core's step, so what it shows is reported at the next. */
    private final Queue<Consumer<CoreView>> findings = new ArrayDeque<>();

    EPaxosRules(Agreed first, Decisions decisions) {
        voters = first.voters().members();
        this.decisions = decisions;
        while (rows.size() < voters.size()) rows.add(new TreeMap<>());
    }

    @Override
    public @Nullable String bindingName(int tag) {
        return switch (tag) {
            case PRE_ACCEPT -> "a new instance";
            case PRE_ACCEPTED, VALIDATED -> "an answer";
            case ACCEPTED -> "a vote";
            case RECOVER -> "a new ballot";
            case PROMISE -> "a promise";
            default -> null;
        };
    }

    @Override
    public void sends(CoreView core, long to, int tag, Decoder message) {
        while (!findings.isEmpty()) findings.remove().accept(core);
        if (tag > VALIDATED) return;
        Facts facts = factsOf(EPaxosState.Id.read(message));
        EPaxosState synced = facts.syncedBy(core.self);
        boolean backed = switch (tag) {
            case PRE_ACCEPT, VALIDATED -> synced.proposal() != null;
            case PRE_ACCEPTED -> EPaxosState.vector(message).equals(synced.answer());
            case ACCEPTED ->
                facts.acceptors.getOrDefault(Ballot.read(message), Set.of()).contains(core.self);
            case RECOVER, PROMISE -> !Ballot.read(message).isAbove(synced.promised());
            default -> true;
        };
        if (!backed) core.broke(Promise.SYNCED_FIRST, "sends " + bindingName(tag) + " that it lacks in " + facts.id);
        if (tag == ACCEPT) proposes(core, facts, EPaxosState.Vote.read(message));
        if (tag == COMMIT && (facts.chosen == null || !facts.chosen.outcome().equals(EPaxosState.vector(message)))) {
            core.broke(Promise.REAL_QUORUMS, "announces an outcome of " + facts.id + " that is not chosen");
        }
    }

    private void proposes(CoreView core, Facts facts, EPaxosState.Vote vote) {
        Ballot ballot = vote.ballot();
        List<Long> earlier = facts.proposed.putIfAbsent(ballot, vote.outcome());
        boolean allowed;
        if (ballot.equals(Ballot.ZERO)) {
            allowed = core.self == voters.get(facts.id.row())
                    && Quorums.of(
                            voters, voter -> isWithin(facts.syncedBy(voter).answer(), vote.outcome()));
        } else {
            allowed = core.self == ballot.member()
                    && Quorums.of(
                            voters,
                            voter -> !ballot.isAbove(facts.syncedBy(voter).promised()));
        }
        EPaxosState.Vote chosen = facts.chosen;
        if (!allowed) {
            core.broke(Promise.SAFE_PROPOSALS, "proposes in " + facts.id + " without a majority's answers");
        } else if (earlier != null && !earlier.equals(vote.outcome())) {
            core.broke(Promise.SAFE_PROPOSALS, "proposes two outcomes under one ballot in " + facts.id);
        } else if (chosen != null
                && !chosen.ballot().isAbove(ballot)
                && !chosen.outcome().equals(vote.outcome())) {
            core.broke(Promise.SAFE_PROPOSALS, "proposes " + vote + " in " + facts.id + ", after " + chosen);
        }
    }

    @Override
    public boolean storesInstance(CoreView core, long key, SlotState stored) {
        Facts facts = factsOf(EPaxosState.Id.ofKey(key));
        SlotState replaced = core.host.instances().get(key);
        EPaxosState before = replaced == null ? EPaxosState.BLANK : EPaxosState.of(replaced);
        EPaxosState next = EPaxosState.of(stored);
        boolean promisedAlready = !before.promised().equals(Ballot.ZERO);
        if (isInPrefix(key, core.host.prefix())) core.broke(Promise.KEPT_WORD, "votes in the logged " + facts.id);
        if (goesBack(before, next)) core.broke(Promise.KEPT_WORD, "goes from " + before + " to " + next);
        if (before.answer() == null && next.answer() != null) {
            if (promisedAlready) core.broke(Promise.KEPT_WORD, "answers the owner of " + facts.id + " after a promise");
            requireCover(core, facts.id, Objects.requireNonNull(next.proposal()), next.answer());
        }
        if (next.committedFast() && !before.committedFast()) {
            long absent = voters.stream()
                    .filter(voter -> !facts.syncedBy(voter).matched())
                    .count();
            if (promisedAlready) core.broke(Promise.KEPT_WORD, "commits " + facts.id + " fast after a promise");
            if (absent > 2 || 2 * absent >= voters.size()) {
                core.broke(Promise.REAL_QUORUMS, "commits " + facts.id + " fast, with " + absent + " not matching");
            }
        }
        return next.promised().isAbove(before.promised());
    }

    private static boolean goesBack(EPaxosState before, EPaxosState next) {
        EPaxosState.Vote vote = next.vote();
        boolean voteStays = Objects.equals(vote, before.vote());
        return before.promised().isAbove(next.promised())
                || (before.proposal() != null && !before.proposal().equals(next.proposal()))
                || (before.answer() != null && !before.answer().equals(next.answer()))
                || (before.committedFast() && !next.committedFast())
                || (!voteStays && (vote == null || !vote.ballot().equals(next.promised())));
    }

    /** An answer covers every conflicting proposal that its voter has ever synced, whatever became of that. */
    private void requireCover(CoreView core, EPaxosState.Id id, EPaxosState.Proposal proposal, List<Long> answer) {
        for (Facts other : uncovered(id, answer)) {
            EPaxosState.Proposal held = other.syncedBy(core.self).proposal();
            if (held != null && held.conflictsWith(proposal)) {
                core.broke(Promise.KEPT_WORD, "answers " + answer + " in " + id + ", though it held " + other.id);
            }
        }
    }

    @Override
    public void instanceSynced(long member, long key, SlotState stored) {
        Facts facts = factsOf(EPaxosState.Id.ofKey(key));
        EPaxosState state = EPaxosState.of(stored);
        facts.synced.put(member, state);
        EPaxosState.Proposal proposal = state.proposal();
        if (facts.proposal == null) facts.proposal = proposal;
        if (proposal != null && !proposal.equals(facts.proposal)) found(facts.id + " has two proposals");
        if (proposal != null && state.committedFast()) {
            choose(facts, new EPaxosState.Vote(Ballot.ZERO, proposal.initial()));
        }
        EPaxosState.Vote vote = state.vote();
        if (vote == null) return;
        Set<Long> acceptors = facts.acceptors.computeIfAbsent(vote.ballot(), ballot -> new HashSet<>());
        if (acceptors.add(member) && Quorums.of(voters, acceptors::contains)) choose(facts, vote);
    }

    private void choose(Facts facts, EPaxosState.Vote vote) {
        if (facts.chosen != null) {
            if (!facts.chosen.outcome().equals(vote.outcome())) {
                found(facts.id + " is chosen as " + facts.chosen + " and as " + vote);
            }
            return;
        }
        facts.chosen = vote;
        if (vote.outcome().isEmpty()) return;
        EPaxosState.Proposal proposal = Objects.requireNonNull(facts.proposal);
        for (Batch batch : proposal.batches()) chosenBatches.add(batch.id());
        if (vote.outcome().get(facts.id.row()) != facts.id.number() - 1) found(facts.id + " is out of its row's order");
        for (Facts other : uncovered(facts.id, vote.outcome())) {
            if (other.chosen == null || other.chosen.outcome().isEmpty()) continue;
            boolean conflicts = proposal.conflictsWith(Objects.requireNonNull(other.proposal));
            if (conflicts && !facts.id.isCoveredBy(other.chosen.outcome())) {
                found(facts.id + " and " + other.id + " conflict, and neither covers the other");
            }
        }
    }

    @Override
    public void decides(CoreView core, long slot, Value value, boolean news) {
        while (!findings.isEmpty()) findings.remove().accept(core);
        if (!news) return;
        Facts facts = factsOf(EPaxosState.Id.read(new Decoder(value.note())));
        if (facts.chosen == null) {
            core.broke(Promise.REAL_QUORUMS, "logs " + facts.id + ", which is not chosen");
            return;
        }
        List<Batch> batches = facts.chosen.outcome().isEmpty()
                ? List.of()
                : Objects.requireNonNull(facts.proposal).batches();
        if (!batches.equals(value.batches())) core.broke(Promise.AGREEMENT, "logs other batches for " + facts.id);
        if (decisions.has(facts.slot)) core.broke(Promise.AGREEMENT, "logs " + facts.id + " a second time");
        facts.slot = slot;
    }

    @Override
    public void reportsReady(CoreView core, Batch batch) {
        if (!chosenBatches.contains(batch.id())) {
            core.broke(Promise.REAL_QUORUMS, "has " + batch + " applied, though it is chosen nowhere");
        }
    }

    @Override
    public boolean isInPrefix(long key, long prefix) {
        return factsOf(EPaxosState.Id.ofKey(key)).slot <= prefix;
    }

    /** The instances of the other rows that a vector does not cover. */
    private List<Facts> uncovered(EPaxosState.Id id, List<Long> vector) {
        List<Facts> beyond = new ArrayList<>();
        for (int row = 0; row < rows.size(); row++) {
            if (row != id.row())
                beyond.addAll(rows.get(row).tailMap(vector.get(row), false).values());
        }
        return beyond;
    }

    private Facts factsOf(EPaxosState.Id id) {
        return rows.get(id.row()).computeIfAbsent(id.number(), number -> new Facts(id));
    }

    private void found(String breach) {
        findings.add(core -> core.broke(Promise.AGREEMENT, "is in a group where " + breach));
    }

    private static boolean isWithin(@Nullable List<Long> answer, List<Long> outcome) {
        return answer != null
                && !outcome.isEmpty()
                && IntStream.range(0, answer.size()).allMatch(row -> answer.get(row) <= outcome.get(row));
    }
}
