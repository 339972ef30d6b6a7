package io.hedgerow.server;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.GroupStatus.State;
import io.hedgerow.api.Member;
import io.hedgerow.server.etcd.Backend;
import io.hedgerow.server.memory.Memory;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;

/** The questions behind the probes. Each answer is what is wrong, or empty, and comes within four seconds. */
record HealthChecks(Supplier<CompletableFuture<Backend>> backend, Memory memory) {
    private static final long READ_MILLIS = 3000;
    private static final long STATUS_MILLIS = 1000;
    private static final String STARTING =
            "this member is still starting: it is reading its log, or waiting for the other members";

    /** Waiting for others or catching up is no reason for a restart, which is what a failure here asks for. */
    CompletableFuture<String> life() {
        return backend.get().isDone() ? corruption() : CompletableFuture.completedFuture("");
    }

    CompletableFuture<String> corruption() {
        return notIn(State.HALTED);
    }

    CompletableFuture<String> diskSpace() {
        return notIn(State.DISK_FULL);
    }

    /** Only a member that serves can tell that it does so with all its voters. */
    CompletableFuture<String> degradation() {
        return ask(member -> member.group()
                .status()
                .thenApply(status -> status.state() == State.SERVING ? "" : status.state() + ": " + status.detail()));
    }

    CompletableFuture<String> heap() {
        return CompletableFuture.completedFuture(memory.isShort() ? "this member's heap is nearly full" : "");
    }

    CompletableFuture<String> alarm() {
        return ask(member ->
                CompletableFuture.completedFuture(member.store().localSummary().alarm() == 0 ? "" : "ALARM NOSPACE"));
    }

    CompletableFuture<String> voter() {
        return ask(member -> CompletableFuture.completedFuture(
                member.cluster().members().stream()
                                .anyMatch(each -> each.id() == member.memberId() && each.role() == Member.Role.LEARNER)
                        ? "this member is a learner"
                        : ""));
    }

    CompletableFuture<String> read(Consistency consistency) {
        return backend.get()
                .thenCompose(member -> member.group().barrier(consistency))
                .thenApply(position -> "")
                .orTimeout(READ_MILLIS, TimeUnit.MILLISECONDS)
                .exceptionallyCompose(
                        failure -> failure instanceof TimeoutException || failure.getCause() instanceof TimeoutException
                                ? whyLate()
                                : CompletableFuture.completedFuture(explain(failure)));
    }

    private CompletableFuture<String> whyLate() {
        if (!backend.get().isDone()) return CompletableFuture.completedFuture(STARTING);
        return ask(member -> member.group().status().thenApply(HealthChecks::whyLate), STATUS_MILLIS);
    }

    private static String whyLate(GroupStatus status) {
        return switch (status.state()) {
            case NO_MAJORITY -> "RAFT NO LEADER: " + status.detail();
            case DISK_FULL, HALTED -> status.detail();
            case CATCHING_UP -> ("this member is catching up. " + status.detail()).strip();
            case REPAIRING -> "this member is being repaired: " + status.detail();
            case SERVING, DEGRADED ->
                "no read gets through: a majority of the members is up, but slow, behind, halted or out of disk space";
        };
    }

    private CompletableFuture<String> notIn(State state) {
        return ask(
                member -> member.group().status().thenApply(status -> status.state() == state ? status.detail() : ""));
    }

    private CompletableFuture<String> ask(Function<Backend, CompletableFuture<String>> question) {
        return ask(question, READ_MILLIS + STATUS_MILLIS);
    }

    private CompletableFuture<String> ask(Function<Backend, CompletableFuture<String>> question, long millis) {
        CompletableFuture<Backend> opened = backend.get();
        return opened.thenCompose(question)
                .orTimeout(millis, TimeUnit.MILLISECONDS)
                .exceptionally(failure -> opened.isDone() ? explain(failure) : STARTING);
    }

    /** An {@link Error} is thrown on, to stop the server. */
    static String explain(Throwable failure) {
        Throwable cause = failure instanceof CompletionException
                ? Objects.requireNonNullElse(failure.getCause(), failure)
                : failure;
        if (cause instanceof Error fatal) throw fatal;
        if (cause instanceof TimeoutException) return "this member is still starting, or too busy to answer";
        return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    }
}
