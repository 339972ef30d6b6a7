package io.hedgerow.kv;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Changes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.Field;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.Txn;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A fair queue for a name. Each contender writes a key under the name, tied to its lease, and the oldest key leads. The
 * keys are those that etcd's clients use, so both kinds of contender can meet in one queue.
 */
public final class Election {
    private final KeyValueStore store;
    private final KeyRange contenders;

    Election(KeyValueStore store, Bytes name) {
        this.store = store;
        contenders = KeyRange.prefix(name.concat(Bytes.of("/")));
    }

    /** The keys of all contenders. Watch them to follow the election. */
    public KeyRange contenders() {
        return contenders;
    }

    /**
     * Joins the queue, and completes at its head. If the future fails or is cancelled, the contender's key is deleted,
     * at the latest when the lease ends.
     *
     * @param lease one lease is one contender: campaigning again with it keeps its place
     */
    public CompletableFuture<Claim> campaign(long lease, Bytes value) {
        if (lease == 0) return CompletableFuture.failedFuture(new StoreException(Reason.LEASE_NOT_FOUND));
        Bytes key = contenders.start().concat(Bytes.of(Long.toHexString(lease)));
        Txn join = Txn.when(Condition.hasValue(key, value))
                .otherwise(Put.of(key, value).withLease(lease));
        Campaign campaign = new Campaign();
        campaign.after(store.txn(Txn.when().then(join, Get.of(KeyRange.key(key)))), joined -> {
            KeyValue own = ((Get.Result) joined.outcomes().get(1)).first().orElseThrow();
            Claim claim = new Claim(key, own.createRevision(), lease);
            campaign.won.whenComplete((done, failure) -> {
                if (failure != null) store.release(claim);
            });
            campaign.advance(claim);
        });
        return campaign.won;
    }

    /** Changes the value that a leader shows, and gives the store's revision. */
    public CompletableFuture<Long> proclaim(Claim claim, Bytes value) {
        Txn update = Txn.when(claim.held()).then(Put.of(claim.key(), value).withLease(claim.lease()));
        if (claim.revision() == 0) return CompletableFuture.failedFuture(new StoreException(Reason.CLAIM_LOST));
        return store.txn(update).thenApply(result -> requireHeld(result).revision());
    }

    /** The leader's key and value, if there is any contender. */
    public CompletableFuture<Optional<KeyValue>> leader() {
        return store.get(leaderQuery()).thenApply(Get.Result::first);
    }

    /** The read that finds the leader, for use at a past revision or in a transaction. */
    public Get leaderQuery() {
        return Get.of(contenders).ascendingBy(Field.CREATE_REVISION).limitedTo(1);
    }

    private static Txn.Result requireHeld(Txn.Result result) {
        if (!result.succeeded()) throw new StoreException(Reason.CLAIM_LOST);
        return result;
    }

    /** One contender's wait. It watches only its own key and the one before it, so a release wakes one waiter. */
    private final class Campaign {
        private final CompletableFuture<Claim> won = new CompletableFuture<>();

        <T> void after(CompletableFuture<T> step, Consumer<T> next) {
            step.thenAccept(next).whenComplete((done, failure) -> {
                if (failure != null) won.completeExceptionally(Access.causeOf(failure));
            });
        }

        void advance(Claim claim) {
            if (won.isDone()) return;
            Get ahead = Get.of(contenders).createdIn(0, claim.revision() - 1).descendingBy(Field.CREATE_REVISION);
            after(store.txn(Txn.when(claim.held()).then(ahead.limitedTo(1))), result -> {
                Optional<KeyValue> before =
                        ((Get.Result) requireHeld(result).outcomes().get(0)).first();
                if (before.isEmpty()) won.complete(claim);
                else awaitEither(before.get().key(), claim, result.revision() + 1);
            });
        }

        private void awaitEither(Bytes before, Claim claim, long fromRevision) {
            CompletableFuture<Void> deleted = new CompletableFuture<>();
            for (Bytes key : List.of(before, claim.key())) {
                Watch watch = store.watch(KeyRange.key(key), fromRevision);
                won.whenComplete((done, failure) -> watch.close());
                awaitDeletion(watch, deleted);
                deleted.whenComplete((done, failure) -> watch.close());
            }
            after(deleted, done -> advance(claim));
        }

        private void awaitDeletion(Watch watch, CompletableFuture<Void> deleted) {
            watch.next().whenComplete((changes, failure) -> {
                if (failure instanceof StoreException ended && ended.reason() == Reason.CLOSED) {
                    deleted.completeExceptionally(failure);
                } else if (failure != null || hasDeletion(changes)) {
                    // A compaction may have hidden the deletion, and looking again is always safe.
                    deleted.complete(null);
                } else {
                    awaitDeletion(watch, deleted);
                }
            });
        }

        private static boolean hasDeletion(Changes changes) {
            return changes.events().stream().anyMatch(Event::isDeletion);
        }
    }
}
