package io.hedgerow.internal.group.order;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.intake.Commands;
import io.hedgerow.internal.group.intake.PendingCalls;
import io.hedgerow.internal.group.intake.Queries;
import io.hedgerow.internal.group.propose.Controls;
import io.hedgerow.internal.group.propose.Submitter;
import io.hedgerow.internal.history.Control;
import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.history.History;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The loop's half of out-of-order commit: finds this member's decided batches that are certain to take effect, though
 * slots before them are open, and offers them to the apply thread. Only the origin has callers waiting, so only it applies
 * a batch early. The history, its checksum and the log know nothing of this, and go in slot order as ever.
 *
 * <p>A batch is certain once every earlier slot is decided or can only end as one known value or empty; none of those
 * holds a control command or a note, which might end the epoch; and this member's earlier batches are decided there in
 * their order.
 *
 * <p>That is the way of a protocol that names candidates for its slots. One that orders only conflicts reports batches
 * before they have a slot, and goes through the {@link ReadyQueue}.
 *
 * <p>Until the prefix has reached the last offer, the state machines may be in a state that no position names. Queries
 * and snapshots wait for that, and while they do, nothing more is offered.
 */
public final class EarlyCommit {
    private final History history;
    private final Role role;
    private final Submitter submitter;
    private final Applier applier;
    private final boolean enabled;
    private final List<Queries> waitingQueries = new ArrayList<>(0);
    private final List<Runnable> waitingActions = new ArrayList<>(0);
    private final ReadyQueue ready;
    private final QueryTurns turns;
    private boolean draining;
    private long offeredIncarnation;
    private long offeredSequence;
    private long offeredSlot;

    public EarlyCommit(
            History history, Role role, Submitter submitter, Controls controls, Applier applier, boolean enabled) {
        this.history = history;
        this.role = role;
        this.submitter = submitter;
        this.applier = applier;
        this.enabled = enabled;
        ready = new ReadyQueue(history, submitter, applier);
        turns = new QueryTurns(controls, applier);
    }

    /** Whether the state machines hold exactly the prefix. If not, they will soon: ask again at each step. */
    public boolean requestPrefixState() {
        boolean ahead = isAhead();
        draining |= ahead;
        return !ahead;
    }

    /** Has the queries answered as soon as the state machines hold exactly the prefix. */
    public void answer(Queries queries) {
        if (queries.behindBarrier && runsQueriesInTurn()) turns.add(queries);
        else if (requestPrefixState()) applier.answer(queries);
        else waitingQueries.add(queries);
    }

    /** Whether a linearizable query gets a {@linkplain QueryTurns turn of its own}, and so needs no other barrier. */
    public boolean runsQueriesInTurn() {
        return enabled && history.epoch().agreed().ordersOnlyConflicts();
    }

    /** Runs the action as soon as the state machines hold exactly the prefix. */
    public void whenAtPrefix(Runnable action) {
        if (requestPrefixState()) action.run();
        else waitingActions.add(action);
    }

    /** Whether a batch may have been applied here ahead of its turn. */
    public boolean hasOffered(BatchId id) {
        return ready.hasApplied(id) || (submitter.isOwn(id) && id.sequence() <= offeredSequence);
    }

    void tookEffect(BatchId id) {
        if (enabled) ready.tookEffect(id);
    }

    void snapshotInstalled() {
        offeredSequence = 0;
        offeredSlot = 0;
        ready.stateReplaced();
    }

    /** Comes after all that may want the state of the prefix, so that they have it before the next offer. */
    public void step(@Nullable DecidedSlots decided) {
        if (!enabled) return;
        waitingQueries.removeIf(PendingCalls::isFinished);
        if (!isAhead()) {
            waitingQueries.forEach(this::answer);
            waitingQueries.clear();
            waitingActions.forEach(Runnable::run);
            waitingActions.clear();
            draining = false;
        }
        turns.step();
        ready.take(decided);
        if (decided == null || draining || applier.awaitsSkip()) return;
        ready.offer();
        if (!decided.hasNext(history.prefix())) offerCertain(decided);
    }

    private boolean isAhead() {
        return offeredSlot > history.prefix() || ready.isAhead();
    }

    private void offerCertain(DecidedSlots decided) {
        if (submitter.isSuperseded()) return;
        if (offeredIncarnation != submitter.incarnation()) offeredSequence = 0;
        offeredIncarnation = submitter.incarnation();
        List<Batch> passed = new ArrayList<>();
        long expected = submitter.oldestSequence();
        long slot = history.prefix();
        while (submitter.callersOf(Math.max(expected, offeredSequence + 1)) != null) {
            Decision decision = decided.following(slot);
            slot = decision != null ? decision.slot() : slot + 1;
            Value value = decision != null ? decision.value() : decided.candidateAt(slot);
            if (value == null || value.note().length > 0) return;
            for (Batch batch : value.batches()) {
                BatchId id = batch.id();
                boolean mine = submitter.isOwn(id);
                if (Control.isControl(id) || (mine && decision == null)) return;
                // A clone's batch voids this run's later ones, which must then not have been applied.
                if (id.origin() == role.self() && id.incarnation() > submitter.incarnation()) return;
                if (!mine) passed.add(batch);
                else if (id.sequence() == expected && expected++ > offeredSequence) offer(batch, slot, passed);
            }
        }
    }

    private void offer(Batch batch, long slot, List<Batch> passed) {
        offeredSequence = batch.id().sequence();
        offeredSlot = slot;
        Commands callers = Objects.requireNonNull(submitter.callersOf(offeredSequence));
        applier.applyEarly(batch, List.copyOf(passed), callers);
    }
}
