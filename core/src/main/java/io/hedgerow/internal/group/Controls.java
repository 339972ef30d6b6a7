package io.hedgerow.internal.group;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import java.util.ArrayList;
import java.util.List;

/** This member's control commands, from their proposal until they are decided. */
final class Controls {
    /** Told on the loop whether the command took effect. */
    interface Outcome {
        void decided(boolean accepted);
    }

    private record Flight(Batch batch, Outcome outcome) {}

    private final Replica replica;
    private final List<Flight> flights = new ArrayList<>();
    private final Route.Retry retry;
    private long sequence;

    Controls(Replica replica) {
        this.replica = replica;
        retry = replica.route.newRetry();
    }

    void submit(Control control, Outcome outcome) {
        Batch batch = new Batch(new BatchId(replica.self(), replica.incarnation, --sequence), control.encode());
        flights.add(new Flight(batch, outcome));
        replica.route.propose(batch);
        replica.wake();
    }

    void step(long now) {
        if (!retry.isDue(!flights.isEmpty(), now)) return;
        for (Flight flight : flights) replica.route.propose(flight.batch);
    }

    /** A command that took effect inside a snapshot is decided again later, and is then reported as not accepted. */
    void decided(BatchId id, boolean accepted) {
        for (int index = 0; index < flights.size(); index++) {
            if (flights.get(index).batch.id().equals(id)) {
                retry.progressed();
                flights.remove(index).outcome.decided(accepted);
                return;
            }
        }
    }
}
