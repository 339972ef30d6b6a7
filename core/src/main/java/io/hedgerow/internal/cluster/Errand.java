package io.hedgerow.internal.cluster;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.RejectedException;
import io.hedgerow.internal.directory.Directory;
import io.hedgerow.internal.wire.Encoder;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** One command at a time to the directory, for upkeep that looks again at the next tick if it fails. On the node's loop. */
final class Errand {
    private final HostedGroups groups;
    private final Executor loop;
    private boolean busy;

    Errand(HostedGroups groups, Executor loop) {
        this.groups = groups;
        this.loop = loop;
    }

    /** It is free again only once the node's view shows what the last command did. */
    boolean isBusy() {
        return busy;
    }

    void submit(Encoder command) {
        submit(command, refusal -> {});
    }

    void submit(Encoder command, Consumer<RejectedException> onRefusal) {
        await(groups.directory().submit(command.toByteArray()), result -> {
            try {
                Directory.outcome(result);
            } catch (RejectedException refusal) {
                onRefusal.accept(refusal);
            }
        });
    }

    /** Does nothing if it is busy. */
    void afterBarrier(Runnable then) {
        if (!busy) await(groups.directory().barrier(Consistency.LINEARIZABLE), position -> then.run());
    }

    private <T> void await(CompletableFuture<T> call, Consumer<T> onSuccess) {
        busy = true;
        call.whenComplete((result, failure) -> loop.execute(() -> {
            busy = false;
            if (failure == null) onSuccess.accept(result);
        }));
    }
}
