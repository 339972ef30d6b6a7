package io.hedgerow.server.etcd;

import com.google.protobuf.Message;
import io.hedgerow.api.Consistency;
import io.hedgerow.kv.Election;
import io.hedgerow.kv.Watch;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.server.proto.LeaderRequest;
import io.hedgerow.server.proto.LeaderResponse;
import io.hedgerow.server.rpc.Call;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One Observe call: it reports each leader of an election, and each value that a leader proclaims, in order. */
final class ObserveStream implements Call.Listener {
    private static final int WATCH_BYTES = 1024;

    private final Backend backend;
    private final Call call;
    private @Nullable KeyValue leader;
    private @Nullable Watch watch;
    private @Nullable Runnable paused;

    ObserveStream(Backend backend, Call call) {
        this.backend = backend;
        this.call = call;
        call.onEnd(() -> {
            if (watch != null) watch.close();
        });
    }

    @Override
    public void request(Message message) {
        call.memory().settle(WATCH_BYTES);
        Election election = backend.store(call).election(Messages.bytes(((LeaderRequest) message).getName()));
        Service.then(call, read(election.leaderQuery(), Consistency.LINEARIZABLE), found -> {
            report(found.first().orElse(null), found.revision());
            watch = backend.store(call)
                    .watch(election.contenders(), found.revision() + 1)
                    .withoutPrevious();
            follow(election, watch);
        });
    }

    @Override
    public void writable() {
        Runnable resume = paused;
        paused = null;
        if (resume != null) resume.run();
    }

    private void follow(Election election, Watch contenders) {
        whenWritable(() -> Service.then(
                call,
                contenders.next(),
                changes -> examine(election, contenders, changes.events().iterator(), 0)));
    }

    /** Looks up the leader after the next of these events that may have changed it, and goes on from there. */
    private void examine(Election election, Watch contenders, Iterator<Event> events, long examined) {
        while (events.hasNext()) {
            Event event = events.next();
            long revision = event.revision();
            if (revision == examined || (leader != null && !leader.key().equals(event.key()))) continue;
            whenWritable(() ->
                    Service.then(call, read(election.leaderQuery().at(revision), Consistency.STALE), found -> {
                        report(found.first().orElse(null), revision);
                        examine(election, contenders, events, revision);
                    }));
            return;
        }
        follow(election, contenders);
    }

    private CompletableFuture<Get.Result> read(Get get, Consistency consistency) {
        return backend.store(call)
                .execute(get, consistency, call.memory().forReplies())
                .thenApply(Get.Result.class::cast);
    }

    private void whenWritable(Runnable step) {
        if (!call.isWritable()) {
            paused = () -> whenWritable(step);
            return;
        }
        call.memory().forReplies().release();
        step.run();
    }

    private void report(@Nullable KeyValue now, long revision) {
        if (now != null && !now.equals(leader)) {
            call.send(LeaderResponse.newBuilder()
                    .setHeader(backend.header(revision))
                    .setKv(Messages.entry(now))
                    .build());
        }
        leader = now;
    }
}
