package io.hedgerow.internal.group.propose;

import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.group.base.Replay;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.base.Route;
import io.hedgerow.internal.group.intake.Commands;
import io.hedgerow.internal.group.intake.OpenCalls;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Trust;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Numbers this member's batches and owns each until it has taken effect, through changes of leader and epoch and past
 * its callers' deadline: the history accepts them only in sequence, so none may be abandoned. It belongs to the loop.
 */
public final class Submitter {
    private static final long EXPIRY_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Beyond this many in flight, batches that were answered early keep their places, so that no more can follow. */
    private static final int MAX_FLIGHTS = 1024;

    private static final class Flight {
        final Batch batch;
        final Commands commands;
        final long leftAt;
        boolean outOfTurn;
        boolean holdsPlace = true;
        boolean footprintRequested;

        @Nullable
        Buckets footprint;

        Flight(Batch batch, Commands commands, long leftAt) {
            this.batch = batch;
            this.commands = commands;
            this.leftAt = leftAt;
        }
    }

    private final ReplicaLoop loop;
    private final History history;
    private final Role role;
    private final Replay replay;
    private final Trust trust;
    private final Route route;
    private final OpenCalls calls;
    private final Window window;
    private final Stamper stamper;
    private final @Nullable Footprints footprints;
    private final LongSupplier incarnations;
    private final Meters meters;
    private final Deque<Flight> flights = new ArrayDeque<>(1);
    private final Route.Retry retry;
    private long incarnation;
    private long sequence;
    private long nextExpiryAt;
    private long currentAtPrefix;

    /** {@code footprints} is null unless the group commits out of order. */
    public Submitter(
            ReplicaLoop loop,
            History history,
            Role role,
            Replay replay,
            Trust trust,
            Route route,
            OpenCalls calls,
            Window window,
            Stamper stamper,
            @Nullable Footprints footprints,
            LongSupplier incarnations,
            Meters meters) {
        this.loop = loop;
        this.history = history;
        this.role = role;
        this.replay = replay;
        this.trust = trust;
        this.route = route;
        this.calls = calls;
        this.window = window;
        this.stamper = stamper;
        this.footprints = footprints;
        this.incarnations = incarnations;
        this.meters = meters;
        incarnation = role.incarnation();
        retry = route.newRetry();
    }

    public void step(long now) {
        boolean mayPropose = replay.isDone() && history.configuration().includes(role.self());
        if (isOutdated()) renew();
        if (mayPropose) resubmit(now);
        if (mayPropose && !isOutdated() && !anyOutOfTurn() && stamper.isReady(now) && launch(now)) {
            if (flights.isEmpty() && stamper.hasNews()) send(calls.noCommands(), now);
            nextExpiryAt = 0;
            return;
        }
        if (nextExpiryAt == 0) nextExpiryAt = now + EXPIRY_PERIOD_NANOS;
        if (loop.isDue(nextExpiryAt, now)) {
            calls.expireWaiting(now);
            nextExpiryAt = now + EXPIRY_PERIOD_NANOS;
            loop.wakeBy(nextExpiryAt);
        }
    }

    public long incarnation() {
        return incarnation;
    }

    /** Whether this very replica made a batch of commands, and so may have callers who wait for it. */
    public boolean isOwn(BatchId id) {
        return id.origin() == role.self() && id.incarnation() == incarnation;
    }

    /** Whether another run with this member's identity has been here since: this is an old copy, or a clone has taken over. */
    public boolean isSuperseded() {
        if (history.prefix() == currentAtPrefix) return false;
        boolean superseded = history.incarnationOf(role.self()) > incarnation;
        if (!superseded) currentAtPrefix = history.prefix();
        return superseded;
    }

    /**
     * Whether the history holds a batch that this member made since it became doubted. If not, this sees to it that one is on
     * its way, even an empty one. Any other run of the member stops voting when it sees that batch.
     */
    public boolean claimOrigin(long now) {
        if (isOutdated()) return false;
        if (history.incarnationOf(role.self()) == incarnation) return true;
        if (flights.isEmpty()) send(calls.noCommands(), now);
        return false;
    }

    /** Notes that one of this replica's batches has taken effect, and returns its callers. */
    public Commands accepted(BatchId id) {
        Flight first = flights.peek();
        if (first == null || !first.batch.id().equals(id)) throw new InvariantViolation("batch out of turn", id);
        return land();
    }

    /** Notes that one was decided without effect: again, which is harmless, or too early, so that it must be repeated. */
    public void dropped(BatchId id) {
        for (Flight flight : flights) {
            if (flight.batch.id().equals(id)) flight.outOfTurn = true;
        }
    }

    /** The sequence of the batch that the history will accept next from this incarnation. */
    public long oldestSequence() {
        return sequence + 1 - flights.size();
    }

    /** Who waits for a batch, if it is in flight. */
    public @Nullable Commands callersOf(long batchSequence) {
        for (Flight flight : flights) {
            if (flight.batch.id().sequence() == batchSequence) return flight.commands;
        }
        return null;
    }

    /** Notes that a batch is being applied before it has a slot, and returns who waits for it. */
    public @Nullable Commands answerEarly(BatchId id) {
        for (Flight flight : flights) {
            if (!flight.batch.id().equals(id)) continue;
            if (flights.size() < MAX_FLIGHTS) freePlace(flight);
            loop.wake();
            return flight.commands;
        }
        return null;
    }

    /** Gives up on the replies of batches that took effect inside a snapshot. */
    public void snapshotInstalled() {
        while (!flights.isEmpty() && history.isPast(flights.element().batch.id())) {
            String why = loop.label() + " fell so far behind that it took a snapshot in place of the reply";
            calls.abandon(land(), Reason.TIMED_OUT, why);
        }
    }

    /** Takes the oldest batch, which has taken effect, out of flight. */
    private Commands land() {
        Flight first = flights.remove();
        retry.progressed();
        freePlace(first);
        window.logged(first.batch);
        return first.commands;
    }

    private void freePlace(Flight flight) {
        if (!flight.holdsPlace) return;
        flight.holdsPlace = false;
        long now = loop.now();
        window.answered(now - flight.leftAt, now);
        meters.orderTime.accept(now - flight.leftAt);
    }

    private boolean isOutdated() {
        return incarnation < trust.doubt();
    }

    /** Begins an incarnation that outranks every other run's, once the batches of this one have landed or never can. */
    private void renew() {
        while (!flights.isEmpty() && history.isPast(flights.element().batch.id())) {
            calls.abandon(land(), Reason.STOPPED, loop.label() + " knows of a later start of this member");
        }
        if (!flights.isEmpty()) return;
        incarnation = incarnations.getAsLong();
        sequence = 0;
    }

    private boolean anyOutOfTurn() {
        for (Flight flight : flights) {
            if (flight.outOfTurn) return true;
        }
        return false;
    }

    private void resubmit(long now) {
        boolean all = retry.isDue(!flights.isEmpty(), now);
        // A batch that came out of turn waits for the one before it, or it could overtake that again and again.
        if (!all && (flights.isEmpty() || !flights.element().outOfTurn)) return;
        for (Flight flight : flights) {
            if (all || flight.outOfTurn) propose(flight);
            if (flight.outOfTurn) loop.count("batch.resubmitted");
            flight.outOfTurn = false;
        }
    }

    /** Proposes what has gathered, as far as the window allows, and returns whether nothing is left waiting. */
    private boolean launch(long now) {
        while (!window.isShut()) {
            int atLeast = window.leastWorthSending(now);
            if (calls.hasCommands(atLeast) && !window.hasTurn()) return false;
            Commands commands = calls.takeCommands(atLeast);
            if (commands == null) return atLeast == 1;

            send(commands, now);
        }
        return false;
    }

    private void send(Commands commands, long now) {
        byte[] body = commands.takeBody(stamper.next(now));
        Batch batch = new Batch(new BatchId(role.self(), incarnation, ++sequence), body);
        Flight flight = new Flight(batch, commands, now);
        flights.add(flight);
        window.sent(batch, commands.count(), now);
        meters.batches.accept(1);
        propose(flight);
        retry.sent(now);
    }

    /** A core that orders only conflicts must be told of them, and only the apply thread may ask the machines. */
    private void propose(Flight flight) {
        Core<?> core = role.votingCore();
        // The first batch conflicts with everything, so that all from before a restart is applied in its turn. A
        // command that throws then has a position, and can be skipped.
        boolean first = flight.batch.id().sequence() == 1;
        if (footprints == null
                || core == null
                || first
                || !history.epoch().agreed().ordersOnlyConflicts()) {
            route.propose(flight.batch);
        } else if (flight.footprint != null) {
            core.propose(flight.batch, flight.footprint);
        } else if (!flight.footprintRequested) {
            flight.footprintRequested = true;
            footprints.find(flight.batch, found -> {
                flight.footprint = found;
                if (!history.isPast(flight.batch.id())) propose(flight);
            });
        }
    }
}
