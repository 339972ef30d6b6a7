package io.hedgerow.lab.load;

import io.hedgerow.api.Group;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Where a {@link ClosedLoop} sends its commands, from one thread. */
@FunctionalInterface
public interface Sink {
    /** Told once how a command ended, on any thread. */
    @FunctionalInterface
    interface Completion {
        void ended(boolean acknowledged);
    }

    static Sink of(Group group) {
        return (command, completion) ->
                group.submit(command).whenComplete((result, failure) -> completion.ended(failure == null));
    }

    void submit(byte[] command, Completion completion);

    /** Waits briefly for a permit. A system whose replies must be polled polls here. */
    default boolean acquire(Semaphore permits) throws InterruptedException {
        return permits.tryAcquire(100, TimeUnit.MILLISECONDS);
    }
}
