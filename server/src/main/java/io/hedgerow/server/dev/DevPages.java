package io.hedgerow.server.dev;

import io.hedgerow.api.RejectedException;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.server.GroupTable;
import io.hedgerow.server.Page;
import io.hedgerow.server.StatusPage;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Response;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What the status page gains in a {@link DevCluster}. Every member's port answers for the whole cluster, so the page
 * outlives the member that served it. All but the reports are POSTs, which other sites' pages cannot send.
 */
final class DevPages {
    /** Shorter than a page may take, so that the writer always hears how its write ended. */
    private static final long WRITE_PATIENCE_SECONDS = 3;

    private final DevCluster cluster;
    private final DevSurvey survey;

    private interface Fault {
        void apply(String member) throws IOException;
    }

    enum Outcome {
        WRITTEN,
        /** It took no effect, and never will. */
        REFUSED,
        /** It may have been applied, or may be yet. */
        UNKNOWN
    }

    /** {@code reason} says why it failed, and is empty if it did not. */
    record Write(Outcome outcome, double millis, String reason) {}

    DevPages(DevCluster cluster) {
        this.cluster = cluster;
        survey = new DevSurvey(cluster);
    }

    Map<String, Page> pages() {
        return Map.of(
                "GET /status.json",
                        request -> survey.take(GroupTable.Search.in(request)).thenApply(StatusPage::json),
                "POST /dev/kill", request -> press(request, this::kill),
                "POST /dev/slow", request -> press(request, cluster::slow),
                "POST /dev/revive", request -> press(request, cluster::revive),
                "POST /dev/keys", this::keys,
                "POST /dev/entry", this::entry,
                "POST /dev/write", request -> write());
    }

    private void kill(String member) {
        survey.noteRevision(member);
        cluster.kill(member);
    }

    private CompletableFuture<Response> press(Exchange request, Fault fault) {
        String member = parameter(request, "member");
        if (!DevCluster.MEMBERS.contains(member))
            throw new IllegalArgumentException("the member must be one of " + DevCluster.MEMBERS);
        return CompletableFuture.supplyAsync(() -> {
            try {
                fault.apply(member);
                return Response.text(200, "ok");
            } catch (IOException failure) {
                throw new UncheckedIOException(failure.getMessage(), failure);
            }
        });
    }

    private CompletableFuture<Response> write() {
        long start = System.nanoTime();
        return store().thenCompose(
                        store -> store.put("demo/clock", Instant.now().toString()))
                .orTimeout(WRITE_PATIENCE_SECONDS, TimeUnit.SECONDS)
                .handle((put, failure) -> StatusPage.json(ended(failure, (System.nanoTime() - start) / 1e6)));
    }

    private static Write ended(@Nullable Throwable failure, double millis) {
        if (failure == null) return new Write(Outcome.WRITTEN, millis, "");
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof Error fatal) throw fatal;
        return cause instanceof RejectedException || cause instanceof StoreException
                ? new Write(Outcome.REFUSED, millis, String.valueOf(cause.getMessage()))
                : new Write(Outcome.UNKNOWN, millis, "no answer came in time");
    }

    private CompletableFuture<Response> keys(Exchange request) {
        String prefix = parameter(request, "prefix");
        Bookmark from = Bookmark.parse(parameter(request, "from"));
        return store().thenCompose(store -> new KeyBrowser(store).list(prefix, from))
                .thenApplyAsync(StatusPage::json);
    }

    private CompletableFuture<Response> entry(Exchange request) {
        Bookmark bookmark = Bookmark.parse(parameter(request, "at"));
        long revision = Long.parseLong(parameter(request, "revision"));
        return store().thenCompose(store -> new KeyBrowser(store).open(bookmark, revision))
                .thenApplyAsync(StatusPage::json);
    }

    private CompletableFuture<KeyValueStore> store() {
        return survey.healthiest()
                .map(member -> cluster.server(member).store())
                .orElseGet(() -> CompletableFuture.failedFuture(
                        new RejectedException(RejectedException.Reason.STOPPED, "every member is killed")));
    }

    private static String parameter(Exchange request, String name) {
        return String.join(",", request.parameters(name));
    }
}
