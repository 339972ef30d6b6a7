package io.hedgerow.sim.internal.world;

import io.hedgerow.internal.future.CallFuture;
import java.util.concurrent.CompletableFuture;

/** A future that fails the run, where waiting for it would hang. */
final class SimulatedFuture<T> extends CallFuture<T> {
    private final Timeline timeline;

    SimulatedFuture(Timeline timeline) {
        this.timeline = timeline;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new SimulatedFuture<>(timeline);
    }

    @Override
    protected void checkMayWait() {
        super.checkMayWait();
        if (timeline.isDriver()) throw timeline.refuseToWait();
    }
}
