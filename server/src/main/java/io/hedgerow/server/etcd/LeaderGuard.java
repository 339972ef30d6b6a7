package io.hedgerow.server.etcd;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.rpc.Call;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Serves clients that ask to be told when their member is cut off, so that a watch does not go silent for ever. Most
 * protocols have no leader to lose, so it tests what matters instead: whether a linearizable read gets through. It does
 * so only while such streams are open, or the last test failed.
 */
final class LeaderGuard {
    private static final long PROBE_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Group group;
    private final Set<Call> streams = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean probing = new AtomicBoolean();
    private volatile boolean cutOff;

    LeaderGuard(Group group) {
        this.group = group;
    }

    static boolean isAskedFor(Call call) {
        return call.metadata("hasleader").equals("true");
    }

    void check() {
        if (cutOff) throw Errors.NO_LEADER;
    }

    void guard(Call stream) {
        streams.add(stream);
        stream.onEnd(() -> streams.remove(stream));
        if (probing.compareAndSet(false, true)) probeLater(stream.exchange());
    }

    private void probeLater(Exchange timer) {
        timer.schedule(
                PROBE_INTERVAL_NANOS,
                () -> group.barrier(Consistency.LINEARIZABLE)
                        .whenComplete((position, failure) -> timer.execute(() -> {
                            boolean failed = failure != null && !Errors.is(Errors.TOO_MANY_REQUESTS, failure);
                            cutOff = failed;
                            if (failed) streams.forEach(stream -> stream.execute(() -> stream.fail(Errors.NO_LEADER)));
                            probing.set(false);
                            if ((failed || !streams.isEmpty()) && probing.compareAndSet(false, true)) probeLater(timer);
                        })));
    }
}
