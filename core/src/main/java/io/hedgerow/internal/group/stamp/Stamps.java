package io.hedgerow.internal.group.stamp;

import io.hedgerow.internal.group.propose.Stamper;
import io.hedgerow.internal.history.Stamp;
import io.hedgerow.internal.shared.ClusterClock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the {@link Stamp} for each of this member's batches. It belongs to the loop. */
public record Stamps(GroupClock clock, VersionPoll poll) implements Stamper {
    @Override
    public boolean isReady(long now) {
        return !clock.isInUse() || (clock.micros(now) != ClusterClock.UNKNOWN && !poll.isInFirstRound(now));
    }

    @Override
    public boolean hasNews() {
        return !poll.news().isEmpty();
    }

    @Override
    public @Nullable Stamp next(long now) {
        boolean wasDisputed = clock.isDisputed(); // asked on both sides, since another thread may change it
        long micros = clock.isInUse() ? clock.micros(now) : ClusterClock.UNKNOWN;
        if (micros == ClusterClock.UNKNOWN) return null;
        List<Integer> versions = poll.news();
        if (!versions.isEmpty()) poll.proposed(versions);
        return new Stamp(micros, wasDisputed || clock.isDisputed(), versions);
    }
}
