package io.hedgerow.kv;

import io.hedgerow.api.Group;
import io.hedgerow.api.StateMachine;
import io.hedgerow.kv.internal.Listings;
import io.hedgerow.kv.internal.Machine;
import io.hedgerow.kv.internal.State;
import java.util.List;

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
    private volatile State state = State.empty();

    public Replica() {
        this(new ThreadScheduler());
    }

    public Replica(Scheduler scheduler) {
        this.scheduler = scheduler;
        leaseTimers = new LeaseTimers(scheduler);
        watches = new Watches(scheduler, () -> state);
    }

    /** 2 GiB, or 60% of this JVM's largest heap if that is less. */
    public static long defaultQuota() {
        return Math.min(LARGEST_DEFAULT_QUOTA, Runtime.getRuntime().maxMemory() / 10 * 6);
    }

    /** The state machine to register with the node, for one group only. */
    public StateMachine newMachine() {
        return new Machine(new Publisher());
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
        Access access = new Access(group, quota, () -> state);
        leaseTimers.start(access);
        return new KeyValueStore(access, watches, listings, new Leases(access, leaseTimers, scheduler), scheduler);
    }

    /** Ends this member's watches and timers. The node is closed separately. */
    @Override
    public void close() {
        leaseTimers.stop();
        watches.close();
        scheduler.close();
    }

    /** A node that repairs itself replays into a new machine. Readers keep the newer state until that has caught up. */
    private final class Publisher implements Machine.Observer {
        @Override
        public void applied(State next, List<Long> touchedLeases) {
            if (next.commands() <= state.commands()) return;
            for (long id : touchedLeases) leaseTimers.track(id, next.leases().get(id));
            publish(next);
        }

        @Override
        public void restored(State next) {
            if (next.commands() <= state.commands()) return;
            leaseTimers.trackOnly(next.leases());
            publish(next);
        }

        private void publish(State next) {
            // A waiting watch must move past events that do not concern it while they are still there to look at.
            if (next.history().firstRevision() != state.history().firstRevision()) {
                watches.dispatch();
                listings.forgetBefore(next.history().firstRevision());
            }
            state = next;
            watches.changed();
        }
    }
}
