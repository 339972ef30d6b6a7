package io.hedgerow.server;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.server.etcd.EtcdApi;
import io.hedgerow.server.http.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The page at {@code /}: three static files, and the report that its script fetches. */
public final class StatusPage {
    private StatusPage() {}

    /** Holds the mapper apart, so that a server whose page nobody opens never loads it. */
    private static final class Mapper {
        static final ObjectMapper INSTANCE = new ObjectMapper();
    }

    static Map<String, Page> pages(
            Supplier<CompletableFuture<StatusReport>> report, Supplier<CompletableFuture<EtcdApi>> api) {
        return Map.of(
                "GET /", file("status.html", "text/html"),
                "GET /status.css", file("status.css", "text/css"),
                "GET /status.js", file("status.js", "text/javascript"),
                "GET /status.json",
                        request -> api.get()
                                .thenComposeAsync(served -> served.isFromUser(request), request::execute)
                                .thenCompose(allowed -> allowed
                                        ? report.get().thenApplyAsync(status -> json(Map.of("status", status)))
                                        : askToSignIn()));
    }

    private static CompletableFuture<Response> askToSignIn() {
        return CompletableFuture.completedFuture(Response.text(401, "Auth is on: sign in to see this cluster."));
    }

    /** Records, lists and maps as JSON. */
    public static Response json(Object value) {
        try {
            return new Response(200, Response.JSON, Mapper.INSTANCE.writeValueAsBytes(value));
        } catch (JsonProcessingException unsupported) {
            throw new UncheckedIOException(unsupported);
        }
    }

    private static Page file(String name, String type) {
        return request -> CompletableFuture.supplyAsync(() -> {
            try (InputStream in = Objects.requireNonNull(StatusPage.class.getResourceAsStream(name), name)) {
                return new Response(200, type + "; charset=utf-8", in.readAllBytes());
            } catch (IOException unreadable) {
                throw new UncheckedIOException(unreadable);
            }
        });
    }
}
