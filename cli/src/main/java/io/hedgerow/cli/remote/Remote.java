package io.hedgerow.cli.remote;

import io.hedgerow.ClientBuilder;
import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Tls;
import io.hedgerow.cli.common.LogLevel;
import io.hedgerow.server.client.Endpoints;
import io.hedgerow.server.client.Gateway;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags that say how to reach a running cluster. */
final class Remote {
    private static final int CONNECT_SECONDS = 5;
    private static final int MAX_SECONDS = 86_400;

    @Mixin
    final Printer printer = new Printer();

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    @Option(
            names = "--endpoints",
            split = ",",
            paramLabel = "HOST:PORT",
            description =
                    "Members' admin ports, tried in this order (default: 127.0.0.1:2385). Beyond loopback, plaintext"
                            + " needs http://HOST:PORT.")
    private List<String> endpoints = List.of("127.0.0.1:2385");

    @Option(names = "--timeout", paramLabel = "SECONDS", description = "How long a call may take (default: 30).")
    private int timeoutSeconds = 30;

    @Option(names = "--cert", paramLabel = "FILE", description = "This end's certificate, for mutual TLS.")
    private @Nullable Path certificate;

    @Option(names = "--key", paramLabel = "FILE", description = "Its private key.")
    private @Nullable Path key;

    @Option(
            names = "--cacert",
            paramLabel = "FILE",
            description = "The authorities that sign the members' certificates.")
    private @Nullable Path trusted;

    /** Connects to one of the endpoints. Not finding any is reported sooner than a slow call would be. */
    Client connect() throws IOException {
        try (Client probe = connectBriefly(endpoints)) {
            probe.member().join();
        }
        return builder(endpoints, timeoutSeconds).start();
    }

    /** A client for calls that a member answers alone, and so at once. */
    Client connectBriefly(List<String> addresses) throws IOException {
        return builder(addresses, Math.min(timeoutSeconds, CONNECT_SECONDS)).start();
    }

    /** For endpoints that may be the client ports of {@code serve}. */
    Gateway gateway() throws IOException {
        return GatewayOptions.gateway(spec, endpoints, trusted, certificate, key);
    }

    /** For endpoints that are known to be client URLs, and so have another default. */
    Gateway clientUrls() throws IOException {
        if (spec.commandLine().getParseResult().hasMatchedOption("--endpoints")) return gateway();
        return GatewayOptions.gateway(spec, List.of(GatewayOptions.DEFAULT_CLIENT_PORT), trusted, certificate, key);
    }

    List<String> endpoints() {
        return endpoints;
    }

    /** Makes a call, and prints a sentence once it is done. */
    void change(Function<Client, CompletableFuture<?>> call, String done) throws IOException {
        try (Client client = connect()) {
            call.apply(client).join();
        }
        printer.print(Map.of("done", true), done);
    }

    private ClientBuilder builder(List<String> addresses, int seconds) throws IOException {
        if (timeoutSeconds < 1 || timeoutSeconds > MAX_SECONDS) {
            throw wrong("--timeout must be from 1 to " + MAX_SECONDS + " seconds, not " + timeoutSeconds);
        }
        LogLevel.defaultTo("error");
        ClientBuilder builder = Hedgerow.client(
                        addresses.stream().map(Remote::withoutScheme).toArray(String[]::new))
                .findMembers(false)
                .callTimeout(Duration.ofSeconds(seconds));
        boolean plaintextAsked = endpoints.stream().anyMatch(endpoint -> endpoint.startsWith(Endpoints.PLAINTEXT));
        if (certificate != null && key != null && trusted != null) {
            if (plaintextAsked) throw wrong("an http:// endpoint asks for no TLS, and --cert for TLS: leave one out");
            return builder.tls(new Tls(certificate, key, trusted));
        }
        if (certificate != null || key != null || trusted != null)
            throw wrong("--cert, --key and --cacert go together");
        // The request covers the other members too, whose addresses come from the cluster and have no scheme.
        if (plaintextAsked) return builder.allowPlaintext();
        try {
            Endpoints.refuseUnaskedPlaintext(endpoints);
        } catch (IllegalArgumentException unasked) {
            throw wrong(String.valueOf(unasked.getMessage()));
        }
        if (addresses.stream().anyMatch(Endpoints::isBeyondLoopback)) {
            throw new IOException("it is beyond loopback; to ask it in plaintext, begin --endpoints with http://");
        }
        return builder;
    }

    private static String withoutScheme(String endpoint) {
        return endpoint.startsWith(Endpoints.PLAINTEXT) ? endpoint.substring(Endpoints.PLAINTEXT.length()) : endpoint;
    }

    ParameterException wrong(String why) {
        return new ParameterException(spec.commandLine(), why);
    }
}
