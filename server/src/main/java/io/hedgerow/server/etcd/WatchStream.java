package io.hedgerow.server.etcd;

import com.google.protobuf.Message;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.server.proto.WatchCreateRequest;
import io.hedgerow.server.proto.WatchRequest;
import io.hedgerow.server.proto.WatchResponse;
import io.hedgerow.server.rpc.Call;
import io.hedgerow.server.rpc.Method;
import io.hedgerow.server.rpc.RpcException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One Watch call, with any number of watchers. Those with something to report take turns, and only while the client
 * keeps up: so none starves another, and a slow client holds a place in the history instead of a queue.
 *
 * <p>A progress request is answered for all watchers at once, and a client resumes each of them from the revision in the
 * answer. So every one must have reached that revision, and none may have passed it.
 */
final class WatchStream implements Call.Listener {
    private static final long NO_WATCHER = -1;
    private static final long NO_PROGRESS_REQUEST = Long.MAX_VALUE;
    private static final int MAX_WATCHERS = 100_000;
    private static final int TURNS_BEFORE_YIELDING = 64;
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int STREAM_BYTES = 1024;

    private final Backend backend;
    private final Call call;
    private final Map<Long, Watcher> watchers = new LinkedHashMap<>();
    private final Set<Watcher> ready = new LinkedHashSet<>();
    private Future<?> notices;
    private long nextId;
    private long progressTarget = NO_PROGRESS_REQUEST;
    private boolean progressAskedAgain;
    private boolean pumpDue;

    private WatchStream(Backend backend, Call call) {
        this.backend = backend;
        this.call = call;
        call.memory().settle(STREAM_BYTES);
        notices = scheduleNotices();
        call.onEnd(() -> {
            notices.cancel(false);
            watchers.values().forEach(watcher -> watcher.watch().close());
        });
        // A watch notices a halt only after a moment, in which it would report a history that may be wrong.
        pumpDue = true;
        Service.then(call, backend.group().status(), status -> {
            if (status.state() == GroupStatus.State.HALTED) throw new StoreException(StoreException.Reason.HALTED);
            pump();
        });
    }

    static Service service(Backend backend) {
        return new Service("etcdserverpb.Watch")
                .stream(
                        "Watch",
                        Method.Shape.BOTH_STREAM,
                        WatchRequest.getDefaultInstance(),
                        call -> new WatchStream(backend, call),
                        "watch");
    }

    @Override
    public void request(Message message) {
        WatchRequest request = (WatchRequest) message;
        if (request.hasCreateRequest()) create(request.getCreateRequest());
        else if (request.hasCancelRequest()) cancel(request.getCancelRequest().getWatchId(), response());
        else if (request.hasProgressRequest()) requestProgress();
    }

    @Override
    public void writable() {
        pumpSoon();
    }

    /** The stream and its other watches go on. */
    @Override
    public void refused(RpcException refusal) {
        refuse(reasonOf(refusal));
    }

    private void refuse(String reason) {
        call.send(response()
                .setCreated(true)
                .setWatchId(NO_WATCHER)
                .setCanceled(true)
                .setCancelReason(reason)
                .build());
    }

    /** As Go prints a status, which is what etcd's clients compare it with. */
    private static String reasonOf(RpcException refusal) {
        String code = switch (refusal.code()) {
            case UNAUTHENTICATED -> "Unauthenticated";
            case PERMISSION_DENIED -> "PermissionDenied";
            default -> "InvalidArgument";
        };
        return "rpc error: code = " + code + " desc = " + refusal.description();
    }

    private void create(WatchCreateRequest request) {
        KeyRange range = Watcher.rangeOf(request);
        WatchResponse.Builder response = response().setCreated(true);
        String refusal = refusal(request, range);
        if (refusal != null) {
            refuse(refusal);
            return;
        }
        long id = request.getWatchId() == 0 ? unusedId() : request.getWatchId();
        long start =
                request.getStartRevision() == 0 ? response.getHeader().getRevision() + 1 : request.getStartRevision();
        Watcher watcher =
                new Watcher(id, request, call.caller(), range, backend.store().watch(range, start));
        watchers.put(id, watcher);
        // This response tells the client of a newer revision, which an older answer on progress would take back.
        if (progressTarget != NO_PROGRESS_REQUEST)
            aimProgressAt(response.getHeader().getRevision());
        call.send(response.setWatchId(id).build());
        wake(watcher);
    }

    /** If there is none, the watch's memory has been reserved. */
    private @Nullable String refusal(WatchCreateRequest request, KeyRange range) {
        if (request.getStartRevision() < 0) return Errors.COMPACTED.description();
        if (range.isEmpty()) return "mvcc: watcher range is empty";
        if (request.getWatchId() != 0 && watchers.containsKey(request.getWatchId())) {
            return "mvcc: duplicate watch ID provided on the WatchStream";
        }
        if (request.getWatchId() == NO_WATCHER) return "hedgerow: the watch id -1 is reserved";
        if (watchers.size() == MAX_WATCHERS) return "hedgerow: a stream may hold " + MAX_WATCHERS + " watches at most";
        return call.memory().tryTakeForWatch(Watcher.bytesFor(request))
                ? null
                : "hedgerow: this member's heap has no room for another watch";
    }

    private long unusedId() {
        while (watchers.containsKey(nextId)) nextId++;
        return nextId++;
    }

    private void cancel(long id, WatchResponse.Builder response) {
        Watcher watcher = watchers.remove(id);
        if (watcher == null) return;
        ready.remove(watcher);
        watcher.watch().close();
        call.memory().giveBackForWatch(watcher.bytes());
        call.send(response.setWatchId(id).setCanceled(true).build());
        pumpSoon();
    }

    private void requestProgress() {
        if (progressTarget == NO_PROGRESS_REQUEST)
            aimProgressAt(backend.store().localSummary().revision());
        else progressAskedAgain = true;
    }

    private void aimProgressAt(long revision) {
        progressTarget = revision;
        ready.addAll(watchers.values());
        pumpSoon();
    }

    private Future<?> scheduleNotices() {
        long interval = TimeUnit.NANOSECONDS.convert(backend.settings().progressInterval());
        return call.exchange().schedule(interval, this::endInterval);
    }

    private void endInterval() {
        notices = scheduleNotices();
        for (Watcher watcher : watchers.values()) {
            if (watcher.endInterval()) wake(watcher);
        }
    }

    private void wake(Watcher watcher) {
        if (watcher.equals(watchers.get(watcher.id()))) ready.add(watcher);
        pumpSoon();
    }

    private void pumpSoon() {
        if (pumpDue) return;
        pumpDue = true;
        call.execute(this::pump);
    }

    /** While a poll or a pause is outstanding {@code pumpDue} stays set, so there is never a second. */
    private void pump() {
        pumpDue = false;
        for (int turns = 0; ; turns++) {
            if (call.isWritable()) call.memory().forReplies().release();
            if (ready.isEmpty()) break;
            if (!call.isWritable()) return;
            if (turns == TURNS_BEFORE_YIELDING) {
                pumpSoon();
                return;
            }
            Watcher watcher = ready.iterator().next();
            ready.remove(watcher);
            CompletableFuture<Watcher.Report> polled = watcher.watch()
                    .poll(progressTarget, call.memory().forReplies())
                    .thenApply(changes -> watcher.report(changes, backend));
            if (!polled.isDone()) {
                pumpDue = true;
                call.after(polled, (report, failure) -> {
                    if (serve(watcher, polled)) pump();
                    else pause();
                });
                return;
            }
            if (!serve(watcher, polled)) {
                pause();
                return;
            }
        }
        if (progressTarget != NO_PROGRESS_REQUEST) answerProgress();
    }

    private void pause() {
        pumpDue = true;
        if (call.isWritable()) call.memory().forReplies().release();
        call.exchange().schedule(PAUSE_NANOS, () -> call.execute(this::pump));
    }

    /** Sends what a finished poll gave. False if the watcher is behind and cannot get on yet, as while this member installs a snapshot. */
    private boolean serve(Watcher watcher, CompletableFuture<Watcher.Report> polled) {
        if (!watcher.equals(watchers.get(watcher.id()))) return true;
        // These accounts are no older than the events, so none is shown that came after the right was revoked.
        RpcException lostRight = watcher.lostRight(backend.store().localAccounts());
        if (lostRight != null) {
            cancel(watcher.id(), response().setCancelReason(reasonOf(lostRight)));
            return true;
        }
        Watcher.Report report;
        try {
            report = polled.join();
        } catch (CompletionException failure) {
            return recover(watcher, Errors.translate(failure));
        }
        long before = watcher.reached();
        watcher.accept(report, backend).forEach(call::send);
        if (progressTarget == NO_PROGRESS_REQUEST) watcher.watch().whenReady(() -> call.execute(() -> wake(watcher)));
        else if (report.revision() < progressTarget) ready.add(watcher);
        return report.revision() > before || !ready.contains(watcher);
    }

    private boolean recover(Watcher watcher, RpcException failure) {
        if (Errors.is(Errors.TOO_MANY_REQUESTS, failure)) {
            // There is no memory for its events now. They stay in the store.
            ready.add(watcher);
            return false;
        }
        if (!Errors.is(Errors.COMPACTED, failure)) throw failure;
        long oldest = backend.store().localSummary().oldestWatchableRevision();
        cancel(watcher.id(), response().setCompactRevision(Math.max(1, oldest)));
        return true;
    }

    private void answerProgress() {
        long reached = progressTarget;
        if (watchers.values().stream().allMatch(watcher -> watcher.hasStartedBy(reached))) {
            call.send(WatchResponse.newBuilder()
                    .setHeader(backend.header(reached))
                    .setWatchId(NO_WATCHER)
                    .build());
        }
        aimProgressAt(progressAskedAgain ? backend.store().localSummary().revision() : NO_PROGRESS_REQUEST);
        progressAskedAgain = false;
    }

    private WatchResponse.Builder response() {
        return WatchResponse.newBuilder().setHeader(backend.header());
    }
}
