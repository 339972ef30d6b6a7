package io.hedgerow.cli.remote;

import io.hedgerow.server.client.EtcdImport;
import io.hedgerow.server.client.FileImport;
import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.client.Loader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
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

        @Mixin
        Printer printer;

        @Option(
                names = "--drop-users-and-roles",
                description = "Leaves out the source's users and roles, and so does not turn auth on.")
        boolean dropUsers;

        /** Prints what there is, after the words that begin the sentence. */
        int report(String opening, Loader.Summary found) throws IOException {
            String text = opening + " " + found.keys() + " keys and " + found.leases() + " leases. The revision is "
                    + found.revision() + ".";
            if (found.users() + found.roles() > 0) {
                text += " There are " + found.users() + " users and " + found.roles() + " roles, and auth is "
                        + (found.authEnabled() ? "on." : "off.");
            }
            printer.print(found, text);
            return ExitCode.OK;
        }
    }

    @Command(
            name = "restore-keys",
            description =
                    "Fills a new, running cluster from a file that 'etcdctl snapshot save' took from etcd or Hedgerow.")
    static final class Restore extends Load {
        @Parameters(paramLabel = "FILE")
        private Path file;

        @Mixin
        private BumpOption bump;

        @Option(
                names = "--dry-run",
                description = "Only checks the whole file, and says what it holds. It needs no cluster.")
        private boolean dryRun;

        @Option(
                names = "--allow-no-checksum",
                description =
                        "Takes a file with no checksum: member/snap/db from the data directory of a stopped etcd.")
        private boolean allowNoChecksum;

        @Override
        public Integer call() throws IOException {
            FileImport source = new FileImport(file, dropUsers, allowNoChecksum, printer::warn);
            return dryRun
                    ? report(file + " holds", source.verify())
                    : report("Loaded", source.into(target.gateway(), bump.count()));
        }
    }

    @Command(
            name = "import-etcd",
            description =
                    "Fills a new, running cluster with the keys, leases, users and roles of a running etcd. It fails if anybody writes to etcd meanwhile.")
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
                names = "--from-user",
                paramLabel = UserOption.LABEL,
                description = "Who signs in to etcd. Default: the --user, who signs in wherever auth is on.")
        private @Nullable String user;

        @Override
        public Integer call() throws IOException {
            Gateway etcd = GatewayOptions.gateway(spec, source, authority, certificate, key)
                    .as(user == null ? target.user.login() : target.user.complete(user));
            return report("Loaded", EtcdImport.copy(etcd, target.gateway(), dropUsers));
        }
    }
}
