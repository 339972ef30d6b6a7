package io.hedgerow.kv;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.kv.internal.Command;
import io.hedgerow.kv.internal.State;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;

/** The two ways to the replicated state: commands through the log, and reads of this member's copy. */
record Access(Group group, long quota, Supplier<State> local) {
    <R> CompletableFuture<R> submit(Command<R> command) {
        return group.submit(command.bytes()).thenApply(result -> command.result(result.reply()));
    }

    <R> CompletableFuture<R> read(Consistency consistency, Function<State, R> reader) {
        return group.barrier(consistency)
                .thenApply(position -> reader.apply(local.get().loaded()));
    }

    static Throwable causeOf(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }
}
