package io.hedgerow.server;

import io.hedgerow.api.Consistency;
import io.hedgerow.server.etcd.Backend;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Response;
import io.hedgerow.server.rpc.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The pages that machines read: the version, the health checks and the metrics. */
record Probes(HealthChecks checks, Page metrics) {
    private static final String VERSION = "{\"etcdserver\":\"" + Backend.ETCD_VERSION + "\",\"etcdcluster\":\"3.5.0\"}";

    private record Check(String name, Supplier<CompletableFuture<String>> trouble) {}

    /** The same for a witness, which is alive for as long as it answers. {@code trouble} gives what is wrong, or nothing. */
    static Map<String, Page> ofWitness(Supplier<CompletableFuture<String>> trouble, Page metrics) {
        Map<String, Page> pages = commonPages(metrics);
        pages.put("GET /health", request -> trouble.get().thenApply(Probes::healthResponse));
        addChecks(pages, "GET /livez", List.of());
        addChecks(pages, "GET /readyz", List.of(new Check("witness", trouble)));
        return pages;
    }

    private static Map<String, Page> commonPages(Page metrics) {
        Map<String, Page> pages = new HashMap<>();
        pages.put("GET /version", request -> CompletableFuture.completedFuture(Response.json(200, VERSION)));
        pages.put("GET /metrics", metrics);
        return pages;
    }

    Map<String, Page> pages() {
        Map<String, Page> pages = commonPages(metrics);
        pages.put("GET /health", this::health);
        addChecks(pages, "GET /livez", List.of(new Check("serializable_read", checks::life)));
        addChecks(
                pages,
                "GET /readyz",
                List.of(
                        new Check("data_corruption", checks::corruption),
                        new Check("serializable_read", () -> checks.read(Consistency.STALE)),
                        new Check("linearizable_read", () -> checks.read(Consistency.LINEARIZABLE)),
                        new Check("disk_space", checks::diskSpace),
                        new Check("heap", checks::heap)));
        // Not a part of being ready, as it is in etcd: here a learner takes every call.
        pages.put("GET /readyz/non_learner", request -> run(List.of(new Check("non_learner", checks::voter)), request));
        // Nor is this, since a degraded member serves. It is what to wait for before another member is stopped.
        pages.put(
                "GET /readyz/not_degraded",
                request -> run(List.of(new Check("not_degraded", checks::degradation)), request));
        return pages;
    }

    private static void addChecks(Map<String, Page> pages, String root, List<Check> all) {
        pages.put(root, request -> {
            List<String> excluded = request.parameters("exclude");
            return run(
                    all.stream()
                            .filter(check -> !excluded.contains(check.name()))
                            .toList(),
                    request);
        });
        for (Check check : all) pages.put(root + "/" + check.name(), request -> run(List.of(check), request));
    }

    private static CompletableFuture<Response> run(List<Check> chosen, Exchange request) {
        boolean verbose = !request.parameters("verbose").isEmpty();
        return all(chosen.stream().map(check -> check.trouble().get()).toList()).thenApply(troubles -> {
            List<String> lines = new ArrayList<>();
            for (int index = 0; index < chosen.size(); index++) {
                String name = chosen.get(index).name();
                String trouble = troubles.get(index);
                lines.add(trouble.isEmpty() ? "[+]" + name + " ok" : "[-]" + name + " failed: " + trouble);
            }
            if (!troubles.stream().allMatch(String::isEmpty)) return Response.text(503, String.join("\n", lines));
            lines.add("ok");
            return Response.text(200, verbose ? String.join("\n", lines) : "ok");
        });
    }

    private CompletableFuture<Response> health(Exchange request) {
        boolean alone = request.parameters("serializable").contains("true");
        boolean mindSpace = !request.parameters("exclude").contains("NOSPACE");
        List<CompletableFuture<String>> asked = new ArrayList<>(List.of(checks.heap()));
        // The serializable form asks only for a local read, which a full disk need not prevent.
        if (mindSpace && !alone) asked.add(checks.diskSpace());
        if (mindSpace) asked.add(checks.alarm());
        asked.add(checks.read(alone ? Consistency.STALE : Consistency.LINEARIZABLE));
        return firstTrouble(asked).thenApply(Probes::healthResponse);
    }

    private static Response healthResponse(String trouble) {
        return Response.json(
                trouble.isEmpty() ? 200 : 503,
                "{\"health\":\"" + trouble.isEmpty() + "\",\"reason\":" + Json.quote(trouble) + "}");
    }

    private static CompletableFuture<String> firstTrouble(List<CompletableFuture<String>> answers) {
        CompletableFuture<String> first = CompletableFuture.completedFuture("");
        for (CompletableFuture<String> next : answers)
            first = first.thenCompose(trouble -> trouble.isEmpty() ? next : CompletableFuture.completedFuture(trouble));
        return first;
    }

    private static CompletableFuture<List<String>> all(List<CompletableFuture<String>> answers) {
        return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> answers.stream().map(CompletableFuture::join).toList());
    }
}
