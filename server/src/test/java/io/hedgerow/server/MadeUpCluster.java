package io.hedgerow.server;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.Placement;
import io.hedgerow.api.Placement.State;
import io.hedgerow.server.StatusReport.Peer;
import io.hedgerow.server.http.Response;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Serves the real page with a made-up report: 200 members in three zones and 10,000 placed groups, which are too many
 * to run. Member 150 is down, and one of its groups is being repaired. Member 2 has turned slow, and the round trip
 * that protocols use has yet to rise.
 */
final class MadeUpCluster implements AutoCloseable {
    static final String MARKUP = "<b>west</b>";

    private static final int MEMBERS = 200;
    private static final int GROUPS = 10_000;
    private static final String DOWN = name(150);
    private static final int REPAIRED = 9950;
    private static final List<String> ZONES = List.of("east", "north", MARKUP);

    private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    private final List<Placement> groups =
            IntStream.range(0, GROUPS).mapToObj(MadeUpCluster::group).toList();

    private int reports;

    MadeUpCluster() throws IOException {
        server.createContext("/", exchange -> {
            try (exchange) {
                Response response = answer(exchange);
                exchange.getResponseHeaders().add("content-type", response.contentType());
                exchange.sendResponseHeaders(response.status(), response.body().length);
                exchange.getResponseBody().write(response.body());
            }
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private Response answer(HttpExchange exchange) throws IOException {
        QueryStringDecoder target = new QueryStringDecoder(exchange.getRequestURI());
        if (target.path().equals("/status.json")) {
            Map<String, List<String>> query = target.parameters();
            var search = new GroupTable.Search(
                    query.get("groups").get(0),
                    Integer.parseInt(query.get("skip").get(0)));
            return StatusPage.json(report(), search);
        }
        String file = target.path().equals("/") ? "status.html" : target.path().substring(1);
        try (InputStream in = StatusPage.class.getResourceAsStream(file)) {
            String type = file.endsWith(".js") ? "javascript" : file.substring(file.indexOf('.') + 1);
            return new Response(200, "text/" + type + "; charset=utf-8", in.readAllBytes());
        }
    }

    private StatusReport report() {
        reports++;
        return new StatusReport(
                name(0),
                "quepaxa",
                "SERVING",
                "",
                true,
                System.nanoTime() / 1_000_000,
                name(1),
                1,
                1,
                0,
                0,
                2L << 30,
                false,
                IntStream.range(0, MEMBERS).mapToObj(this::member).toList(),
                true,
                new StatusReport.Totals(0, 0, 0, 0),
                new FormatLevel(2, 2, 2, List.of(), List.of()),
                groups);
    }

    private Peer member(int index) {
        String name = name(index);
        String role = index < 3 ? "voter" : index == 4 ? "witness" : "host";
        String zone = index == 4 ? "" : ZONES.get(index % ZONES.size());
        String address = name + ".hedgerow.storage.svc.cluster.local:2380";
        var pings = new StatusReport.Pings(5L * reports, 5.0 * reports * (index == 2 ? 300 : 1.5));
        return new Peer(name, address, zone, role, false, index < 3, true, !name.equals(DOWN), 1.5, pings, 0);
    }

    private static Placement group(int index) {
        String name = "mailbox-" + index;
        List<String> none = List.of();
        if (index == REPAIRED) {
            List<String> voters = List.of(name(151), name(152), name(153));
            return new Placement(
                    name, 3, "", State.MOVING, "", voters, none, List.of(name(153)), List.of(DOWN), List.of(DOWN));
        }
        List<String> voters = IntStream.range(index, index + 3)
                .mapToObj(member -> name(member % MEMBERS))
                .toList();
        return voters.contains(DOWN)
                ? new Placement(name, 3, "", State.SHORT, DOWN + " is down", voters, none, none, none, List.of(DOWN))
                : new Placement(name, 3, index == 7 ? MARKUP : "", State.SETTLED, "", voters, none, none, none, none);
    }

    private static String name(int member) {
        return "node-" + member;
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
