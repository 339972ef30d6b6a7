package io.hedgerow.internal.group;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Tuning;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Budget;
import io.hedgerow.internal.shared.Calls;
import io.hedgerow.internal.shared.Capacity;
import io.hedgerow.internal.shared.ClusterClock;
import io.hedgerow.internal.shared.Crowd;
import io.hedgerow.internal.shared.Handovers;
import io.hedgerow.internal.shared.LoopWindow;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.internal.storage.Journal;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * What all the groups of one shard share. A replica is built from it, and each part is given only what it needs.
 *
 * @param incarnations gives a number greater than any that it gave before, across restarts
 */
public record Services(
        Environment environment,
        Limits limits,
        Tuning tuning,
        Peers peers,
        ClusterClock clock,
        Trust trust,
        Journal journal,
        Turn turn,
        Crowd crowd,
        Handovers handovers,
        LoopWindow window,
        Meters meters,
        Capacity capacity,
        Calls calls,
        Function<Protocol, Algorithm<?, ?>> algorithms,
        LongSupplier incarnations) {

    /** The directory has limits, a budget and a thread apart from users' groups, so that their overload cannot starve it. */
    Limits callLimitsOf(long group) {
        return group == Definition.DIRECTORY ? limits.forDirectory() : limits;
    }

    Budget callBudgetOf(long group) {
        return group == Definition.DIRECTORY ? capacity.controlCalls : capacity.calls;
    }

    Executor applyThreadOf(long group) {
        return handovers.to(group == Definition.DIRECTORY ? environment.fileWorker() : environment.applier(group));
    }
}
