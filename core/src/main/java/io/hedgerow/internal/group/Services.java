package io.hedgerow.internal.group;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Tuning;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.settings.Limits;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * What all of a node's groups share.
 *
 * @param incarnations gives a number greater than any that it gave before, across restarts
 */
public record Services(
        Environment environment,
        Limits limits,
        Tuning tuning,
        Peers peers,
        Trust trust,
        Journal journal,
        Turn turn,
        Meters meters,
        Capacity capacity,
        Calls calls,
        Function<Protocol, Algorithm<?, ?>> algorithms,
        LongSupplier incarnations) {
    /** Deletes a snapshot's file off the loop, after any work on it that is already queued. */
    public void deleteSnapshot(long group, long slot) {
        String name = SnapshotFile.name(group, slot);
        environment.snapshotWriter().execute(() -> SnapshotFile.deleteQuietly(environment.disk(), name));
    }

    Loop loop() {
        return environment.loop();
    }
}
