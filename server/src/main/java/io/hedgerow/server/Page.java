package io.hedgerow.server;

import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Response;
import java.util.concurrent.CompletableFuture;

/** Something served beside the API. Tables of pages are keyed by method and path, as in {@code GET /health}. */
@FunctionalInterface
public interface Page {
    /** Called on an event loop, so it must not block. */
    CompletableFuture<Response> render(Exchange request);
}
