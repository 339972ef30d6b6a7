package io.hedgerow.internal.group;

import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.invariant.InvariantViolation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Numbers this member's batches and owns each until it has taken effect, through changes of leader and epoch and past
 * its callers' deadline: the history accepts them only in sequence, so none may be abandoned.
 */
final class Submitter {
    private static final long EXPIRY_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final class Flight {
        final Batch batch;
        final Commands commands;
        final long leftAt;
        boolean outOfTurn;

        Flight(Batch batch, Commands commands, long leftAt) {
            this.batch = batch;
            this.commands = commands;
            this.leftAt = leftAt;
        }
    }

    private final Replica replica;
    private final Deque<Flight> flights = new ArrayDeque<>(1);
    private final Route.Retry retry;
    private final Window window;
    private long incarnation;
    private long sequence;
    private long nextExpiryAt;

    Submitter(Replica replica) {
        this.replica = replica;
        incarnation = replica.incarnation;
        retry = replica.route.newRetry();
        window = new Window(replica);
    }

    void step(long now) {
        boolean mayPropose = replica.isReplayed() && replica.configuration().includes(replica.self());
        if (isOutdated()) renew();
        if (mayPropose) resubmit(now);
        if (mayPropose && !isOutdated() && !anyOutOfTurn() && launch(now)) {
            nextExpiryAt = 0;
            return;
        }
        if (nextExpiryAt == 0) nextExpiryAt = now + EXPIRY_PERIOD_NANOS;
        if (replica.isDue(nextExpiryAt, now)) {
            replica.intake.expire(now);
            nextExpiryAt = now + EXPIRY_PERIOD_NANOS;
            replica.wakeBy(nextExpiryAt);
        }
    }

    long incarnation() {
        return incarnation;
    }

    /** Whether a batch of an incarnation begun since the member's doubt has taken effect. If not, one is sent, if empty. */
    boolean claimOrigin(long now) {
        if (isOutdated()) return false;
        if (replica.history().incarnationOf(replica.self()) == incarnation) return true;
        if (flights.isEmpty()) send(new Commands(now, replica.intake.budget(), 0, 0), now);
        return false;
    }

    /** Notes that one of this replica's batches has taken effect, and returns its callers. */
    Commands accepted(BatchId id) {
        Flight first = flights.peek();
        if (first == null || !first.batch.id().equals(id)) throw new InvariantViolation("batch out of turn", id);
        return land();
    }

    /** Notes that one was decided without effect: again, which is harmless, or too early, so that it must be repeated. */
    void dropped(BatchId id) {
        for (Flight flight : flights) {
            if (flight.batch.id().equals(id)) flight.outOfTurn = true;
        }
    }

    /** The sequence of the batch that the history will accept next from this incarnation. */
    long oldestSequence() {
        return sequence + 1 - flights.size();
    }

    /** Who waits for a batch, if it is in flight. */
    @Nullable
    Commands callersOf(long batchSequence) {
        for (Flight flight : flights) {
            if (flight.batch.id().sequence() == batchSequence) return flight.commands;
        }
        return null;
    }

    /** Gives up on the replies of batches that took effect inside a snapshot. */
    void snapshotInstalled() {
        while (!flights.isEmpty()
                && replica.history().isPast(flights.element().batch.id())) {
            String why = replica + " fell so far behind that it took a snapshot in place of the reply";
            replica.intake.abandon(land(), Reason.TIMED_OUT, why);
        }
    }

    /** Takes the oldest batch, which has taken effect, out of flight. */
    private Commands land() {
        Flight first = flights.remove();
        long now = replica.now();
        retry.progressed();
        window.arrived(first.batch, now - first.leftAt, now);
        replica.services.meters().orderTime.accept(now - first.leftAt);
        return first.commands;
    }

    private boolean isOutdated() {
        return incarnation < replica.services.trust().doubt();
    }

    /** Begins an incarnation that outranks every other run's, once the batches of this one have landed or never can. */
    private void renew() {
        while (!flights.isEmpty()
                && replica.history().isPast(flights.element().batch.id())) {
            replica.intake.abandon(land(), Reason.STOPPED, replica + " knows of a later start of this member");
        }
        if (!flights.isEmpty()) return;
        incarnation = replica.services.incarnations().getAsLong();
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
            if (all || flight.outOfTurn) replica.route.propose(flight.batch);
            if (flight.outOfTurn) replica.count("batch.resubmitted");
            flight.outOfTurn = false;
        }
    }

    /** Proposes what has gathered, as far as the window allows, and returns whether nothing is left waiting. */
    private boolean launch(long now) {
        while (!window.isShut()) {
            int atLeast = window.leastWorthSending(now);
            Commands commands = replica.intake.takeCommands(atLeast);
            if (commands == null) return atLeast == 1;
            replica.deadlines.watch(commands);
            send(commands, now);
        }
        return false;
    }

    private void send(Commands commands, long now) {
        Batch batch = new Batch(new BatchId(replica.self(), incarnation, ++sequence), commands.takeBody());
        flights.add(new Flight(batch, commands, now));
        window.sent(batch, commands.count(), now);
        replica.route.propose(batch);
        retry.sent(now);
    }
}
