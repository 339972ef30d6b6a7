package io.hedgerow.internal.group.propose;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.base.Route;
import io.hedgerow.internal.history.Control;
import java.util.ArrayList;
import java.util.List;

/** This member's control commands, from their proposal until they are decided. It belongs to the loop. */
public final class Controls {
    /** Told on the loop whether the command took effect. */
    public interface Outcome {
        void decided(boolean accepted);
    }

    private record Flight(Batch batch, Outcome outcome) {}

    private final ReplicaLoop loop;
    private final Role role;
    private final Route route;
    private final List<Flight> flights = new ArrayList<>();
    private final Route.Retry retry;
    private long sequence;

    public Controls(ReplicaLoop loop, Role role, Route route) {
        this.loop = loop;
        this.role = role;
        this.route = route;
        retry = route.newRetry();
    }

    public void submit(Control control, Outcome outcome) {
        Batch batch = new Batch(new BatchId(role.self(), role.incarnation(), --sequence), control.encode());
        flights.add(new Flight(batch, outcome));
        route.propose(batch);
        loop.wake();
    }

    public void step(long now) {
        if (!retry.isDue(!flights.isEmpty(), now)) return;
        for (Flight flight : flights) route.propose(flight.batch);
    }

    /** A command that took effect inside a snapshot is decided again later, and is then reported as not accepted. */
    public void decided(BatchId id, boolean accepted) {
        for (int index = 0; index < flights.size(); index++) {
            if (flights.get(index).batch.id().equals(id)) {
                retry.progressed();
                flights.remove(index).outcome.decided(accepted);
                return;
            }
        }
    }
}
