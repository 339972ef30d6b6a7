package io.hedgerow.kv;

import io.hedgerow.api.Group;
import io.hedgerow.api.StateMachine;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.engine.Engine;
import io.hedgerow.kv.internal.Answer;
import io.hedgerow.kv.internal.DiskMachine;
import io.hedgerow.kv.internal.Handoff;
import io.hedgerow.kv.internal.Listings;
import io.hedgerow.kv.internal.Machine;
import io.hedgerow.kv.internal.State;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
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
 *
 * The store lives on the heap, unless the replica is made {@linkplain #onDisk on disk}.
 */
public final class Replica implements AutoCloseable {
    private static final long DEFAULT_QUOTA = 2L << 30;

    private final Scheduler scheduler;
    private final LeaseTimers leaseTimers;
    private final Watches watches;
    private final Listings listings = new Listings();
    private final StoreMemory memory;
    private final Handoff<Answer> answers;
    private final Handoff<State> states;
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final Engine.@Nullable Opener engine;
    private final Published published;
    private final AtomicReference<@Nullable Long> history = new AtomicReference<>();
    private volatile @Nullable Group served;

    public Replica() {
        this(null, null, Replica::usualRoom);
    }

    public Replica(Scheduler scheduler) {
        this(null, scheduler, Replica::usualRoom);
    }

    /** With no engine it is on the heap. With no scheduler, it has the real clock and threads of its own. */
    Replica(Engine.@Nullable Opener engine, @Nullable Scheduler given, StoreMemory memory) {
        this.engine = engine;
        this.memory = memory;
        scheduler = given != null ? given : new ThreadScheduler(stopped);
        published = engine == null
                ? new Published(Runnable::run, Runnable::run)
                : new Published(scheduler::offloadBrief, scheduler::offload);
        answers = new Handoff<>(scheduler.nanoTime(), Answer::release);
        states = new Handoff<>(scheduler.nanoTime(), State::release);
        leaseTimers = new LeaseTimers(scheduler);
        watches = new Watches(scheduler, published);
        stopped.whenComplete((done, failure) -> {
            if (failure != null) close();
        });
    }

    /** A replica that keeps the store in the node's data directory. Only its leases take heap in proportion to their number. */
    public static Replica onDisk(Engine.Opener engine) {
        return new Replica(engine, null, Replica::usualRoom);
    }

    /** The same, for a program that accounts for its heap. */
    public static Replica onDisk(Engine.Opener engine, StoreMemory memory) {
        return new Replica(engine, null, memory);
    }

    public static Replica onDisk(Engine.Opener engine, Scheduler scheduler) {
        return new Replica(engine, scheduler, Replica::usualRoom);
    }

    private static long usualRoom() {
        return Runtime.getRuntime().maxMemory() / 10 * 6;
    }

    /** For a store on the heap: 2 GiB, or half of this JVM's largest heap if that is less. */
    public static long defaultQuota() {
        return Math.min(DEFAULT_QUOTA, Runtime.getRuntime().maxMemory() / 2);
    }

    /** The state machine to register with the node. It serves one group, and halts the replica of any other. */
    public StateMachine newMachine() {
        return engine == null
                ? new Machine(new Publisher(), answers, states)
                : new DiskMachine(engine, new Publisher(), answers, states);
    }

    /** Opens the store with a quota of 2 GiB if it is on disk, and otherwise the {@linkplain #defaultQuota default}. */
    public KeyValueStore open(Group group) {
        return open(group, engine != null ? DEFAULT_QUOTA : defaultQuota());
    }

    /**
     * Opens the store, and starts to expire its leases.
     *
     * @param group the group that runs {@link #newMachine}
     * @param quota writes through this member are refused if they would make the store larger, in bytes
     * @throws IllegalStateException if this replica was opened for another group
     */
    public KeyValueStore open(Group group, long quota) {
        if (quota <= 0) throw new IllegalArgumentException("the quota must be positive, not " + quota);
        return open(group, () -> quota);
    }

    /** The same, with a quota that may change. Any thread asks for it, at each write. */
    public KeyValueStore open(Group group, LongSupplier quota) {
        serveOnly(group);
        Access access = new Access(group, quota, published, answers, states, stopped, Caller.ANONYMOUS);
        leaseTimers.start(access);
        watches.haltCheck.start(access);
        return new KeyValueStore(access, watches, listings, new Leases(access, leaseTimers, scheduler), scheduler);
    }

    /** The machines of two groups would publish to the same readers, who would see each other's keys. */
    private void serveOnly(Group group) {
        Group first = served;
        if (first != null && !first.name().equals(group.name())) {
            throw new IllegalStateException("this Replica holds the store of the group '" + first.name()
                    + "'. Make another for '" + group.name() + "', and register both with stateMachinePerGroup");
        }
        served = group;
    }

    /**
     * Completes after {@link #close}. It fails if the store's own thread meets an {@link Error}: watches and timers then
     * end, and calls are refused as {@code CLOSED}.
     */
    public CompletableFuture<Void> stopped() {
        return stopped.copy();
    }

    /** Whether auth is on, as far as this member has applied. It may be asked before the store opens. */
    public boolean isAuthEnabled() {
        return published.peek().accounts().isEnabled();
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
     * A node that repairs itself replays into a new machine, and one that is far behind installs a snapshot. Readers keep the
     * state that they had until the other has caught up, unless its engine has closed or the two do not fit side by side.
     */
    private final class Publisher implements Machine.Observer {
        private boolean caughtUp;

        @Override
        public void belongTo(long followed) {
            Long first = history.compareAndExchange(null, followed);
            if (first == null || first == followed) return;
            throw new IllegalStateException("its Replica holds the keys of another group, or of a deleted one of the"
                    + " same name. Give each group a new Replica, or restart the node if the other is gone");
        }

        @Override
        public void applied(State next, List<Long> touchedLeases) {
            if (!caughtUp) {
                restored(next);
                return;
            }
            for (long id : touchedLeases) leaseTimers.track(id, next.leases().get(id));
            publish(next);
        }

        @Override
        public void restoring(long bytes) {
            if (engine != null) return;
            long shown = footprint(published.peek());
            if (shown > 0 && shown + bytes > memory.room()) letGo();
            memory.holding(footprint(published.peek()) + bytes);
        }

        @Override
        public void restored(State next) {
            // Once it has caught up the machine is always right, even if a snapshot has corrected its count of
            // commands.
            if (!caughtUp && next.commands() < published.peek().commands()) {
                restoring(footprint(next));
                return;
            }
            caughtUp = true;
            listings.clear();
            leaseTimers.trackOnly(next.leases());
            watches.dispatch();
            publish(next);
        }

        @Override
        public void closing() {
            letGo();
        }

        @Override
        public boolean isWatched() {
            return watches.wasEverOpened();
        }

        @Override
        public void sweepLater(long delayNanos, Runnable step) {
            // On the heap the quota has already given the room back, so there is no time to lose.
            if (engine == null) scheduler.schedule(0, step);
            else scheduler.schedule(delayNanos, () -> scheduler.offload(step));
        }

        private void letGo() {
            watches.dispatch();
            published.replaceBy(published.peek().hollow());
        }

        private long footprint(State state) {
            if (engine != null) return state.leaseBytes();
            return state.isHollow() ? 0 : state.bytes();
        }

        private void publish(State next) {
            State last = published.peek();
            // A waiting watch must move past events that do not concern it while they are still there to look at.
            if (next.firstRevision() != last.firstRevision()) watches.dispatch();
            published.replaceBy(next.retain());
            if (last.isHollow()) watches.unpark();
            watches.changed();
            memory.holding(footprint(next));
        }
    }
}
