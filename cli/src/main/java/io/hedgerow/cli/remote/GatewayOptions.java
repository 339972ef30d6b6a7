package io.hedgerow.cli.remote;

import io.hedgerow.server.client.Endpoints;
import io.hedgerow.server.client.Gateway;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** How to reach a server's client port, spelled as etcdctl spells it. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class GatewayOptions {
    static final String DEFAULT_CLIENT_PORT = "127.0.0.1:2379";

    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(
            names = "--endpoints",
            split = ",",
            paramLabel = "URL",
            defaultValue = DEFAULT_CLIENT_PORT,
            description =
                    "Members' client URLs, tried in turn. Beyond loopback, plaintext needs http://. Default: ${DEFAULT-VALUE}.")
    private List<String> endpoints;

    @Option(
            names = "--cacert",
            paramLabel = "FILE",
            description = "The authorities that sign the servers' certificates.")
    private @Nullable Path authority;

    @Option(names = "--cert", paramLabel = "FILE", description = "This client's certificate.")
    private @Nullable Path certificate;

    @Option(names = "--key", paramLabel = "FILE", description = "Its key.")
    private @Nullable Path key;

    @Mixin
    final UserOption user = new UserOption();

    Gateway gateway() throws IOException {
        return gateway(spec, endpoints, authority, certificate, key).as(user.login());
    }

    static Gateway gateway(
            CommandSpec spec,
            List<String> endpoints,
            @Nullable Path authority,
            @Nullable Path certificate,
            @Nullable Path key)
            throws IOException {
        try {
            if (authority == null && certificate == null) Endpoints.refuseUnaskedPlaintext(endpoints);
            return new Gateway(endpoints, authority, certificate, key);
        } catch (IllegalArgumentException wrong) {
            throw new ParameterException(spec.commandLine(), wrong.getMessage(), wrong);
        }
    }
}
