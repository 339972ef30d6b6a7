package io.hedgerow.server;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.server.etcd.EtcdApi;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The page at {@code /}: static files, and the report that its script fetches. */
public final class StatusPage {
    private static final List<String> SCRIPTS = List.of(
            "status.js",
            "status/dom.js",
            "status/groups.js",
            "status/health.js",
            "status/keys.js",
            "status/members.js",
            "status/server.js",
            "status/tiles.js",
            "status/words.js",
            "status/writer.js");

    private StatusPage() {}

    /** Holds the mapper apart, so that a server whose page nobody opens never loads it. */
    private static final class Mapper {
        static final ObjectMapper INSTANCE = new ObjectMapper();
    }

    static Map<String, Page> pages(
            Supplier<CompletableFuture<StatusReport>> report, Supplier<CompletableFuture<EtcdApi>> api) {
        Map<String, Page> pages = new HashMap<>();
        pages.put("GET /", file("status.html", "text/html"));
        pages.put("GET /status.css", file("status.css", "text/css"));
        for (String script : SCRIPTS) pages.put("GET /" + script, file(script, "text/javascript"));
        pages.put("GET /status.json", request -> {
            GroupTable.Search search = GroupTable.Search.in(request);
            return isFromUser(api.get(), request)
                    .thenCompose(allowed ->
                            allowed ? report.get().thenApplyAsync(status -> json(status, search)) : askToSignIn());
        });
        return pages;
    }

    /** A member that is still starting says so soon, or the page would take it for one that cannot be reached. */
    private static CompletableFuture<Boolean> isFromUser(CompletableFuture<EtcdApi> api, Exchange request) {
        return api.copy()
                .orTimeout(StatusReport.PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .thenComposeAsync(served -> served.isFromUser(request), request::execute);
    }

    private static CompletableFuture<Response> askToSignIn() {
        return CompletableFuture.completedFuture(Response.text(401, "Auth is on: sign in to see this cluster."));
    }

    static Response json(StatusReport status, GroupTable.Search search) {
        return json(Map.of("status", status, "groups", GroupTable.of(status.placements(), search)));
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
