package io.hedgerow.kv;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.RejectedException;
import io.hedgerow.kv.internal.Clearance;
import io.hedgerow.kv.internal.Command;
import io.hedgerow.kv.internal.Contents;
import io.hedgerow.kv.internal.LeaseState;
import io.hedgerow.kv.internal.Mapped;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A store's leases. A grant or renewal that succeeds is honoured for its whole time to live, counted from when it was
 * requested, whatever fails. That time stands still while there is no majority to renew it with. When a lease ends,
 * its keys are deleted in one revision.
 */
public final class Leases {
    private static final int RENEWALS_PER_LIFE = 3;

    private final Access access;
    private final LeaseTimers timers;
    private final Scheduler scheduler;

    Leases(Access access, LeaseTimers timers, Scheduler scheduler) {
        this.access = access;
        this.timers = timers;
        this.scheduler = scheduler;
    }

    Leases through(Access other) {
        return new Leases(other, timers, scheduler);
    }

    public CompletableFuture<Lease> grant(Duration timeToLive) {
        return grant(0, timeToLive);
    }

    /** Grants a lease with the given id or, if that is zero, an unused one. */
    public CompletableFuture<Lease> grant(long id, Duration timeToLive) {
        if (timeToLive.toMillis() <= 0) {
            throw new IllegalArgumentException("a lease must last a millisecond or more, not " + timeToLive);
        }
        return access.submit(Command.grant(new Lease(id, timeToLive), scheduler.nanoTime(), access.quota()));
    }

    public CompletableFuture<Lease> renew(long id) {
        return access.submit(Command.renew(id));
    }

    /**
     * Renews a lease again and again, through passing faults.
     *
     * @return completes when the lease is found to have ended, and fails if the node stops; cancel it to stop renewing
     */
    public CompletableFuture<Void> keepAlive(Lease lease) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        renewUntil(ended, lease);
        return ended;
    }

    private void renewUntil(CompletableFuture<Void> ended, Lease lease) {
        if (ended.isDone()) return;
        renew(lease.id()).whenComplete((renewed, failure) -> {
            Throwable cause = failure == null ? null : Access.causeOf(failure);
            if (cause instanceof StoreException) ended.complete(null);
            if (cause instanceof RejectedException rejected && rejected.reason() == RejectedException.Reason.STOPPED) {
                ended.completeExceptionally(cause);
            }
        });
        long interval = TimeUnit.NANOSECONDS.convert(lease.timeToLive()) / RENEWALS_PER_LIFE;
        scheduler.schedule(interval, () -> renewUntil(ended, lease));
    }

    /** Ends a lease now, and gives the store's revision. */
    public CompletableFuture<Long> revoke(long id) {
        return access.submit(Command.revoke(id));
    }

    /** Every lease, in the order of their ids. While auth is on, the caller must be able to read all their keys. */
    public CompletableFuture<List<Lease>> list() {
        boolean brief = !access.local().peek().accounts().isEnabled();
        return access.read(
                Consistency.LINEARIZABLE,
                brief,
                state -> state.rows().serve(() -> {
                    Clearance clearance = Clearance.of(access.caller(), state);
                    List<Lease> all = new Mapped<>(state.leases().asList(), LeaseState::lease);
                    if (!clearance.rights().root()) all.forEach(lease -> clearance.toReadLease(lease.id()));
                    return all;
                }));
    }

    /** The lease with this id and its keys, unless it has ended. */
    public CompletableFuture<Optional<Lease.Status>> status(long id) {
        return status(id, true, Allowance.standard());
    }

    /** The same, with the keys only if they are wanted, and the memory for them taken from an allowance. */
    public CompletableFuture<Optional<Lease.Status>> status(long id, boolean withKeys, Allowance allowance) {
        return access.read(Consistency.LINEARIZABLE, !withKeys, state -> {
            Clearance clearance = Clearance.of(access.caller(), state);
            LeaseState held = state.leases().get(id);
            if (held == null) return Optional.empty();
            List<Bytes> keys = withKeys
                    ? state.rows().serve(() -> {
                        clearance.toReadLease(id);
                        return Contents.keysOf(state, id, Access.roomOf(allowance));
                    })
                    : List.of();
            return Optional.of(new Lease.Status(held.lease(), timers.remaining(id), keys));
        });
    }
}
