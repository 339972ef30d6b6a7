package io.hedgerow.server;

import io.hedgerow.server.config.ClientConfig;
import io.hedgerow.server.config.Url;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Ports;
import io.hedgerow.server.http.Receiver;
import io.hedgerow.server.http.Response;
import io.hedgerow.server.http.ServerTls;
import io.hedgerow.server.rpc.GrpcCall;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens the client URLs, each for the requests that the settings let in there. */
final class ClientDoors {
    private final ClientConfig clients;
    private final Function<Exchange, Receiver> router;

    private ClientDoors(ClientConfig clients, Function<Exchange, Receiver> router) {
        this.clients = clients;
        this.router = router;
    }

    static void open(Ports ports, ClientConfig clients, @Nullable ServerTls tls, Function<Exchange, Receiver> router)
            throws IOException {
        ClientDoors doors = new ClientDoors(clients, router);
        for (Url url : clients.allListening()) {
            ports.listen(url.host(), url.port(), url.tls() ? tls : null, exchange -> doors.admit(url, exchange));
        }
    }

    private Receiver admit(Url door, Exchange exchange) {
        if (GrpcCall.isGrpc(exchange)) {
            return clients.listen().contains(door)
                    ? router.apply(exchange)
                    : refuse(exchange, 404, "gRPC is served only at --listen-client-urls");
        }
        if (!clients.http().contains(door)) {
            return refuse(exchange, 404, "all but gRPC is served only at --listen-client-http-urls");
        }
        if (!door.tls() && !clients.answersTo(exchange.header(":authority"))) {
            return refuse(exchange, 421, "the request's host is not in --host-whitelist");
        }
        return router.apply(exchange);
    }

    private static Receiver refuse(Exchange exchange, int status, String why) {
        Response.text(status, why).sendTo(exchange);
        return Receiver.NONE;
    }
}
