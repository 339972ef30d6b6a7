package io.hedgerow.kv;

import io.hedgerow.api.Group;
import io.hedgerow.api.StateMachine;
import io.hedgerow.kv.internal.Answer;
import io.hedgerow.kv.internal.Handoff;
import io.hedgerow.kv.internal.Listings;
import io.hedgerow.kv.internal.Machine;
import io.hedgerow.kv.internal.State;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One node's copy of one store. It joins the state machine, which the node drives, to the {@link KeyValueStore}, which
 * the application calls:
 *
 * <pre>{@code
 * Replica replica = new Replica();
 * Node node = Hedgerow.node("a").dataDir(dir).founders(all).stateMachine("kv", replica::newMachine).start();
 * KeyValueStore store = replica.open(node.createGroup("config", "kv").join());
 * }</pre>
 */
public final class Replica implements AutoCloseable {
    private static final long LARGEST_DEFAULT_QUOTA = 2L << 30;

    private final Scheduler scheduler;
    private final LeaseTimers leaseTimers;
    private final Watches watches;
    private final Listings listings = new Listings();
    private final StoreMemory memory;
    private final Handoff<Answer> answers;
    private final Handoff<State> states;
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private volatile State state = State.empty();

    public Replica() {
        this(null, Replica::usualRoom);
    }

    /** A replica within a part of the heap. Others take three fifths of it for theirs. */
    public static Replica within(StoreMemory memory) {
        return new Replica(null, memory);
    }

    public Replica(Scheduler scheduler) {
        this(scheduler, Replica::usualRoom);
    }

    /** With no scheduler, it has the real clock and a thread of its own. */
    Replica(@Nullable Scheduler given, StoreMemory memory) {
        scheduler = given != null ? given : new ThreadScheduler(stopped);
        this.memory = memory;
        answers = new Handoff<>(scheduler.nanoTime());
        states = new Handoff<>(scheduler.nanoTime());
        leaseTimers = new LeaseTimers(scheduler);
        watches = new Watches(scheduler, () -> state);
        stopped.whenComplete((done, failure) -> {
            if (failure != null) close();
        });
    }

    private static long usualRoom() {
        return Runtime.getRuntime().maxMemory() / 10 * 6;
    }

    /** 2 GiB, or 60% of this JVM's largest heap if that is less. */
    public static long defaultQuota() {
        return Math.min(LARGEST_DEFAULT_QUOTA, usualRoom());
    }

    /** The state machine to register with the node, for one group only. */
    public StateMachine newMachine() {
        return new Machine(new Publisher(), answers, states);
    }

    /** Opens the store with the {@linkplain #defaultQuota default quota}. */
    public KeyValueStore open(Group group) {
        return open(group, defaultQuota());
    }

    /**
     * Opens the store, and starts to expire its leases.
     *
     * @param group the group that runs {@link #newMachine}
     * @param quota writes through this member are refused if they would make the store larger, in bytes
     */
    public KeyValueStore open(Group group, long quota) {
        if (quota <= 0) throw new IllegalArgumentException("the quota must be positive, not " + quota);
        Access access =
                new Access(group, () -> Math.min(quota, memory.ceiling()), () -> state, answers, states, stopped);
        leaseTimers.start(access);
        watches.haltCheck.start(group);
        return new KeyValueStore(access, watches, listings, new Leases(access, leaseTimers, scheduler), scheduler);
    }

    /**
     * Completes after {@link #close}. It fails if the store's own thread meets an {@link Error}: watches and timers then
     * end, and calls are refused as {@code CLOSED}.
     */
    public CompletableFuture<Void> stopped() {
        return stopped.copy();
    }

    /** Ends this member's watches and timers. The node is closed separately. */
    @Override
    public void close() {
        leaseTimers.stop();
        watches.close();
        scheduler.close();
        stopped.complete(null);
    }

    /**
     * A node that repairs itself replays into a new machine, and one that is far behind installs a snapshot. Readers keep
     * the state that they had until the other has caught up, unless the two do not fit side by side.
     */
    private final class Publisher implements Machine.Observer {
        private boolean caughtUp;

        @Override
        public void applied(State next, List<Long> touchedLeases) {
            if (isBehind(next)) {
                restoring(next.footprint());
                return;
            }
            for (long id : touchedLeases) leaseTimers.track(id, next.leases().get(id));
            publish(next);
        }

        @Override
        public void restoring(long bytes) {
            if (state.footprint() > 0 && state.footprint() + bytes > memory.room()) {
                watches.dispatch();
                state = state.hollow();
                listings.forgetBefore(Long.MAX_VALUE);
            }
            memory.holding(state.footprint() + bytes);
        }

        @Override
        public void restored(State next) {
            if (isBehind(next)) {
                restoring(next.footprint());
                return;
            }
            leaseTimers.trackOnly(next.leases());
            publish(next);
        }

        @Override
        public Runnable freezing(State frozen) {
            return memory.freezing(frozen.footprint());
        }

        /** Once it has caught up the machine is always right, even if a snapshot has corrected its count of commands. */
        private boolean isBehind(State next) {
            return !caughtUp && next.commands() < state.commands();
        }

        private void publish(State next) {
            caughtUp = true;
            boolean wasHollow = state.isHollow();
            // A waiting watch must move past events that do not concern it while they are still there to look at.
            if (next.history().firstRevision() != state.history().firstRevision()) {
                watches.dispatch();
                listings.forgetBefore(next.history().firstRevision());
            }
            state = next;
            if (wasHollow) watches.unpark();
            watches.changed();
            memory.holding(next.footprint());
        }
    }
}
