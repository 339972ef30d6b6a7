package io.hedgerow.server.etcd;

import com.google.protobuf.Message;
import io.hedgerow.api.Consistency;
import io.hedgerow.kv.Election;
import io.hedgerow.kv.View;
import io.hedgerow.kv.Watch;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.server.proto.LeaderRequest;
import io.hedgerow.server.proto.LeaderResponse;
import io.hedgerow.server.rpc.Call;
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
        Election election = backend.store().election(Messages.bytes(((LeaderRequest) message).getName()));
        Service.then(call, backend.store().view(Consistency.LINEARIZABLE), view -> {
            report(view.get(election.leaderQuery()).first().orElse(null), view.revision());
            watch = backend.store().watch(election.contenders(), view.revision() + 1);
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
        Service.then(call, contenders.next(), changes -> {
            View view = backend.store().localView();
            long examined = 0;
            for (Event event : changes.events()) {
                if (leader != null && !leader.key().equals(event.key())) continue;
                if (event.revision() == examined) continue;
                examined = event.revision();
                if (event.revision() < view.compactedRevision()) throw Errors.COMPACTED;
                report(
                        view.get(election.leaderQuery().at(event.revision()))
                                .first()
                                .orElse(null),
                        event.revision());
            }
            if (call.isWritable()) follow(election, contenders);
            else paused = () -> follow(election, contenders);
        });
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
