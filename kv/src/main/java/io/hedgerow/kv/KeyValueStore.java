package io.hedgerow.kv;

import io.hedgerow.api.Consistency;
import io.hedgerow.kv.auth.AccountChange;
import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.internal.Clearance;
import io.hedgerow.kv.internal.Command;
import io.hedgerow.kv.internal.Cost;
import io.hedgerow.kv.internal.Listings;
import io.hedgerow.kv.internal.Operations;
import io.hedgerow.kv.internal.State;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.Txn;
import io.hedgerow.kv.model.UndeliveredReplyException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One member's handle on the store; a {@link Replica} opens it. It is thread-safe, no method blocks, and every call is
 * linearizable unless it says otherwise.
 *
 * <p>A future fails with a {@link StoreException} if the store refuses the request, and otherwise as those of a {@link
 * io.hedgerow.api.Group} do.
 */
public final class KeyValueStore {
    private final Access access;
    private final Watches watches;
    private final Listings listings;
    private final Leases leases;
    private final Scheduler scheduler;

    KeyValueStore(Access access, Watches watches, Listings listings, Leases leases, Scheduler scheduler) {
        this.access = access;
        this.watches = watches;
        this.listings = listings;
        this.leases = leases;
        this.scheduler = scheduler;
    }

    /**
     * A handle whose calls are made for someone. While auth is on, their rights limit its operations, leases and
     * elections, and the rest of its commands need the role root. Views and watches are not limited. The handle that
     * a replica opens is {@linkplain Caller#ANONYMOUS anonymous}.
     */
    public KeyValueStore as(Caller caller) {
        if (caller.equals(access.caller())) return this;
        Access other = access.as(caller);
        return new KeyValueStore(other, watches, listings, leases.through(other), scheduler);
    }

    /** The users and roles. They can be read during a load too. */
    public CompletableFuture<Accounts> accounts() {
        return access.awaitLocalCopy(Consistency.LINEARIZABLE).thenApply(fresh -> localAccounts());
    }

    /** The users and roles as this member knows them, which may be arbitrarily old. */
    public Accounts localAccounts() {
        return access.local().peek().accounts();
    }

    /** Changes the users or roles, and gives the store's revision. The cluster must be at format level 2 or above. */
    public CompletableFuture<Long> change(AccountChange change) {
        return access.submit(Command.change(change));
    }

    public CompletableFuture<Optional<KeyValue>> get(String key) {
        return get(Get.key(key)).thenApply(Get.Result::first);
    }

    public CompletableFuture<Get.Result> get(Get get) {
        return execute(get, Consistency.LINEARIZABLE).thenApply(Get.Result.class::cast);
    }

    public CompletableFuture<Put.Result> put(String key, String value) {
        return put(Put.of(key, value));
    }

    public CompletableFuture<Put.Result> put(Put put) {
        return execute(put, Consistency.LINEARIZABLE).thenApply(Put.Result.class::cast);
    }

    public CompletableFuture<Delete.Result> delete(Delete delete) {
        return execute(delete, Consistency.LINEARIZABLE).thenApply(Delete.Result.class::cast);
    }

    public CompletableFuture<Txn.Result> txn(Txn txn) {
        return execute(txn, Consistency.LINEARIZABLE).thenApply(Txn.Result.class::cast);
    }

    /**
     * Runs any operation. One that would take too long, or whose outcome would be too large, is refused. If that shows
     * only after a write has applied, the future fails with an {@link UndeliveredReplyException}. On disk, a write that
     * reads or compares a range, or many keys, is weighed on another thread, so a later write may pass it.
     *
     * @param consistency how fresh an operation that only reads must be; it never enters the log
     */
    public CompletableFuture<Outcome> execute(Op op, Consistency consistency) {
        return execute(op, consistency, Allowance.standard());
    }

    /** The same, with the memory for the outcome taken from an allowance. */
    public CompletableFuture<Outcome> execute(Op op, Consistency consistency, Allowance allowance) {
        if (op.writes()) return access.write(op, allowance);
        return access.read(consistency, Cost.isBrief(op), state -> {
            Clearance.of(access.caller(), state).toRun(op);
            return Operations.read(state, op, listings, Access.roomOf(allowance));
        });
    }

    /** Freezes the store, for many reads that must agree with each other. Close the view when done. */
    public CompletableFuture<View> view(Consistency consistency) {
        return access.read(consistency, true, state -> new View(state, listings));
    }

    /**
     * Whatever this member has applied so far, which may be arbitrarily old. While the member has let go of its copy of the
     * store for another, the view has the old revision, but refuses reads as {@code INSTALLING}.
     */
    public View localView() {
        State state = access.local().retain();
        try {
            return new View(state, listings);
        } finally {
            state.release();
        }
    }

    /** The counters of {@link #localView}, which cost nothing to ask for and need no closing. */
    public Summary localSummary() {
        State state = access.local().peek();
        return new Summary(
                state.revision(),
                state.compacted(),
                state.firstRevision(),
                state.bytes(),
                state.keyCount(),
                state.alarm());
    }

    /**
     * Follows the changes to a range. To miss none after a read, start from one past that read's revision.
     *
     * @param fromRevision the first revision to report, past or future
     */
    public Watch watch(KeyRange range, long fromRevision) {
        return new Watch(watches, range, fromRevision);
    }

    public Leases leases() {
        return leases;
    }

    /** The contest for a name, which serves as a lock too. Its keys start with the name and a slash. */
    public Election election(Bytes name) {
        return new Election(this, name);
    }

    /** Waits for a lock, which is held until it is released or the lease ends. Cancel the future to stop waiting. */
    public CompletableFuture<Claim> lock(String name, long lease) {
        return election(Bytes.of(name)).campaign(lease, Bytes.EMPTY);
    }

    /** Gives up a lock or a leadership, if it is still held, and gives the store's revision. */
    public CompletableFuture<Long> release(Claim claim) {
        return txn(Txn.when(claim.held()).then(Delete.of(KeyRange.key(claim.key()))))
                .thenApply(Txn.Result::revision);
    }

    /** Forgets the versions that were replaced at or before a revision, and gives the store's revision. */
    public CompletableFuture<Long> compact(long revision) {
        return access.submit(Command.compact(revision));
    }

    /**
     * Compacts from now on, keeping the history of at least the given time.
     *
     * @return what to run to stop
     */
    public Runnable keepHistoryFor(Duration time) {
        return Compactor.byAge(as(Caller.OWNER), scheduler, time);
    }

    /**
     * Compacts from now on, keeping at least the given number of revisions.
     *
     * @return what to run to stop
     */
    public Runnable keepRevisions(long count) {
        return Compactor.byCount(as(Caller.OWNER), scheduler, count);
    }

    public long quota() {
        return access.quota();
    }

    /**
     * Makes every member refuse to add data, as if its quota were spent, until {@link #clearAlarm}.
     *
     * @param raisedBy any number but zero
     */
    public CompletableFuture<Long> raiseAlarm(long raisedBy) {
        if (raisedBy == 0) throw new IllegalArgumentException("an alarm cannot be raised by 0");
        return access.submit(Command.setAlarm(raisedBy));
    }

    public CompletableFuture<Long> clearAlarm() {
        return access.submit(Command.setAlarm(0));
    }

    /**
     * Starts to fill a store that was never written to with another's keys, revisions and all. Until {@link
     * #finishLoad} it refuses everything else. An interrupted load can be begun again.
     *
     * @return the token for the other two steps
     */
    public CompletableFuture<Long> beginLoad() {
        return access.submit(Command.beginLoad());
    }

    /** Adds a part, which must fit in one command. A lease must come no later than its keys. */
    public CompletableFuture<Long> load(long token, List<Lease> granted, List<KeyValue> entries) {
        return access.submit(Command.load(token, granted, entries, access.quota()));
    }

    /** Opens the loaded store at the revision of its source, with no history. Every lease starts afresh. */
    public CompletableFuture<Long> finishLoad(long token, long revision) {
        return access.submit(Command.finishLoad(token, revision));
    }

    /** The same, with the source's users and roles in place of the store's. It needs format level 2, as {@link #change} does. */
    public CompletableFuture<Long> finishLoad(long token, long revision, Accounts accounts) {
        return access.submit(Command.finishLoad(token, revision, accounts));
    }
}
