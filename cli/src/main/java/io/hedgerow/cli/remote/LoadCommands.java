package io.hedgerow.cli.remote;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.server.client.EtcdImport;
import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.client.Loader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The {@code admin} commands that fill a new cluster of {@code serve} members with keys. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class LoadCommands {
    private LoadCommands() {}

    abstract static class Load implements Callable<Integer> {
        @Spec
        CommandSpec spec;

        @Mixin
        GatewayOptions target;

        @Option(names = "--json", description = "Prints JSON.")
        boolean json;

        abstract Loader.Summary loadInto(Gateway cluster) throws IOException;

        @Override
        public Integer call() throws IOException {
            Loader.Summary loaded = loadInto(target.gateway());
            String text = "Loaded " + loaded.keys() + " keys and " + loaded.leases() + " leases. The revision is "
                    + loaded.revision() + ".";
            spec.commandLine().getOut().println(json ? new ObjectMapper().writeValueAsString(loaded) : text);
            return 0;
        }
    }

    @Command(
            name = "restore-keys",
            description = "Fills a new, running cluster from a file of 'etcdctl snapshot save'.")
    static final class Restore extends Load {
        @Parameters(paramLabel = "FILE")
        private Path file;

        @Mixin
        private BumpOption bump;

        @Override
        Loader.Summary loadInto(Gateway cluster) throws IOException {
            return Loader.restore(file, cluster, bump.count());
        }
    }

    @Command(
            name = "import-etcd",
            description =
                    "Fills a new, running cluster with the keys and leases of a running etcd. It fails if anybody writes to etcd meanwhile.")
    static final class Import extends Load {
        @Option(names = "--from", required = true, split = ",", paramLabel = "URL", description = "etcd's client URLs.")
        private List<String> source;

        @Option(names = "--from-cacert", paramLabel = "FILE", description = "As --cacert, for etcd.")
        private @Nullable Path authority;

        @Option(names = "--from-cert", paramLabel = "FILE", description = "As --cert, for etcd.")
        private @Nullable Path certificate;

        @Option(names = "--from-key", paramLabel = "FILE", description = "As --key, for etcd.")
        private @Nullable Path key;

        @Option(
                names = "--drop-users-and-roles",
                description = "Goes on although etcd has users or roles. Hedgerow has neither.")
        private boolean dropUsers;

        @Override
        Loader.Summary loadInto(Gateway cluster) throws IOException {
            return EtcdImport.copy(
                    GatewayOptions.gateway(spec, source, authority, certificate, key), cluster, dropUsers);
        }
    }
}
