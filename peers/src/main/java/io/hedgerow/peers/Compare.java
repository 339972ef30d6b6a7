package io.hedgerow.peers;

import com.fasterxml.jackson.databind.DeserializationFeature;
import io.hedgerow.api.Protocol;
import io.hedgerow.lab.load.Measurement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs each system in turn, so that a machine whose speed drifts treats them alike. */
@Command(
        name = "peers/compare",
        description = "Runs Hedgerow and its peers in turns, and prints the ratios.",
        showDefaultValues = true)
public final class Compare implements Callable<Integer> {
    @Parameters(paramLabel = "PEER", description = "Any of ${COMPLETION-CANDIDATES}.")
    private List<Peer> peers = new ArrayList<>(EnumSet.complementOf(EnumSet.of(Peer.SERVE)));

    @Option(
            names = "--etcd-api",
            paramLabel = "CALLS",
            description =
                    "Instead, compares 'hedgerow serve' with etcd through gRPC, on puts, signed_puts, gets or watches.")
    private @Nullable Calls calls;

    @Option(names = "--rounds", paramLabel = "N", description = "How many turns each system gets.")
    private int rounds = 3;

    @Option(names = "--protocol", paramLabel = "P", description = "Hedgerow's protocol.")
    private Protocol protocol = Protocol.QUEPAXA;

    @Option(names = "--chart", paramLabel = "FILE", description = "Also draws the throughputs there, as SVG.")
    private @Nullable Path chart;

    @Mixin
    private Plan plan = new Plan();

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;

    public static void main(String[] args) {
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroy)));
        System.exit(new CommandLine(new Compare())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    System.err.println("compare: " + failure.getMessage());
                    return CommandLine.ExitCode.SOFTWARE;
                })
                .execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Optional<String> mistake = rounds < 1 ? Optional.of("--rounds must be at least 1") : plan.mistake();
        if (calls != null && protocol != Protocol.QUEPAXA) {
            mistake = Optional.of("with --etcd-api, choose the protocol by setting ETCD_PROTOCOL");
        }
        if (mistake.isPresent()) {
            System.err.println("compare: " + mistake.get());
            return CommandLine.ExitCode.USAGE;
        }
        Map<String, List<String>> commands = calls == null ? libraries() : servers();

        Standings standings = new Standings();
        for (int round = 1; round <= rounds; round++) {
            for (Map.Entry<String, List<String>> system : commands.entrySet()) {
                System.err.printf("round %d of %d: %s%n", round, rounds, system.getKey());
                standings.add(system.getKey(), measure(system.getKey(), system.getValue()));
            }
        }
        System.out.print(standings.table());
        if (chart != null)
            Files.writeString(
                    chart,
                    standings.chart(calls == null ? "commands" : calls.name().toLowerCase(Locale.ROOT)));
        return 0;
    }

    private Map<String, List<String>> libraries() {
        Map<String, List<String>> commands = new LinkedHashMap<>();
        commands.put(Standings.HEDGEROW, List.of(PeerRun.LAUNCHER, "bench", "--json", "--protocol=" + protocol));
        peers.forEach(peer -> commands.put(peer.toString(), PeerRun.command(peer)));
        return commands;
    }

    private Map<String, List<String>> servers() {
        Map<String, List<String>> commands = new LinkedHashMap<>();
        commands.put(Standings.HEDGEROW, PeerRun.command(Peer.SERVE));
        commands.put(Peer.ETCD.toString(), PeerRun.command(Peer.ETCD));
        commands.values().forEach(command -> command.add("--calls=" + calls));
        return commands;
    }

    private List<Measurement> measure(String system, List<String> command) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(command));
        builder.command().addAll(plan.asArguments());
        Process process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        List<Measurement> levels = new ArrayList<>();
        for (String line : process.inputReader().lines().toList()) {
            System.err.println(line);
            levels.add(PeerRun.JSON
                    .readerFor(Measurement.class)
                    .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    .readValue(line));
        }
        if (process.waitFor() != 0) throw new IOException(system + " ended with status " + process.exitValue());
        return levels;
    }
}
