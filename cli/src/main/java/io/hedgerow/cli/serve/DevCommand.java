package io.hedgerow.cli.serve;

import io.hedgerow.api.Protocol;
import io.hedgerow.server.config.ConfigException;
import io.hedgerow.server.config.Flag;
import io.hedgerow.server.config.Url;
import io.hedgerow.server.dev.DevCluster;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "dev",
        description = "Runs a three-member cluster on this machine, ready for etcdctl.",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class DevCommand implements Callable<Integer> {
    private static final int USUAL_PORT = 2379;

    @Spec
    private CommandSpec spec;

    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            description = "Where the data is kept from one run to the next. Default: ${DEFAULT-VALUE}.")
    private Path dataDir = Path.of("dev.hedgerow");

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description =
                    "The first member's client port; the next eight are taken too. 0 picks free ones. Default: ${DEFAULT-VALUE}.")
    private int port = USUAL_PORT;

    @Option(
            names = "--protocol",
            paramLabel = "PROTOCOL",
            description =
                    "What a new cluster starts with: quepaxa (default), multi-paxos, raft, mencius, rabia or epaxos.")
    private Protocol protocol = Protocol.QUEPAXA;

    @Option(
            names = "--hedging-delay",
            paramLabel = "TIME",
            description = "Fixes QuePaxa's hedging delay, as in 5ms. Default: measured.")
    private String hedgingDelay = "";

    @Option(
            names = "--election-timeout",
            paramLabel = "TIME",
            description = "How long the other protocols wait for a silent leader. Default: 1s.")
    private String electionTimeout = "";

    @Override
    public Integer call() throws IOException {
        Map<Flag, String> shared = new EnumMap<>(Flag.class);
        shared.put(Flag.PROTOCOL, protocol.toString());
        shared.put(Flag.HEDGING_DELAY, hedgingDelay);
        shared.put(Flag.ELECTION_TIMEOUT, electionTimeout);
        // The members' ordinary news would bury the instructions.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "warn");
        try (DevCluster cluster = DevCluster.start(dataDir, port, shared)) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(cluster), "hedgerow-stop"));
            CompletableFuture.anyOf(cluster.ready(), cluster.stopped()).join();
            welcome(cluster);
            cluster.stopped().join();
            return 0;
        } catch (ConfigException wrong) {
            throw new ParameterException(spec.commandLine(), wrong.getMessage(), wrong);
        }
    }

    private void welcome(DevCluster cluster) {
        Url first = cluster.clientUrl(DevCluster.MEMBERS.get(0));
        String all = DevCluster.MEMBERS.stream()
                .map(member -> cluster.clientUrl(member).address())
                .collect(Collectors.joining(","));
        String where = first.port() == USUAL_PORT ? "" : " --endpoints " + first.address();
        PrintWriter out = spec.commandLine().getOut();
        out.printf(
                "Three members are running %s.%n",
                cluster.server(DevCluster.MEMBERS.get(0)).status().join().protocol());
        out.printf("  Endpoints: %s%n  Data:      %s%n%nTry, in another terminal:%n", all, dataDir.toAbsolutePath());
        out.printf("  ./hedgerow put%s greeting hello%n  ./hedgerow get%s greeting%n", where, where);
        String admin = cluster.adminAddress(DevCluster.MEMBERS.get(0));
        out.printf("  ./hedgerow status%s%n", first.port() == USUAL_PORT ? "" : " --endpoints " + admin);
        out.printf("  etcdctl --endpoints %s endpoint status -w table%n%n", all);
        out.printf("Open %s/ to watch the cluster, and to kill its leader. Ctrl-C stops it.%n", first);
        out.flush();
    }

    private void stop(DevCluster cluster) {
        try {
            cluster.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        spec.commandLine().getOut().println("Stopped. The data stays in " + dataDir.toAbsolutePath());
    }
}
