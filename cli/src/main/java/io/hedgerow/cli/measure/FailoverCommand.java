package io.hedgerow.cli.measure;

import io.hedgerow.lab.failover.Contender;
import io.hedgerow.lab.failover.Failover;
import io.hedgerow.lab.failover.Fault;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "failover",
        description = "Real servers and real etcd, in turns, while the leader is killed, frozen, slowed or cut off.",
        showDefaultValues = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class FailoverCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    // As text, since picocli would report a positional that it cannot convert only as unmatched.
    @Parameters(paramLabel = "FAULT", description = "Any of these. slow-disk needs strace.")
    private List<String> faults =
            new ArrayList<>(Stream.of(Fault.values()).map(Fault::toString).toList());

    @Option(names = "--etcd", paramLabel = "PROGRAM", description = "The etcd to compare with.")
    private String etcd = "etcd";

    @Option(names = "--runs", paramLabel = "N", description = "How often each server meets each fault.")
    private int runs = 3;

    @Option(names = "--warmup", paramLabel = "S", description = "Seconds of writes before each calm spell.")
    private double warmup = 8;

    @Option(names = "--temp-dir", paramLabel = "DIR", description = "Where the members keep their data meanwhile.")
    private Path parent = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--json", description = "Print the figures as JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Ranges ranges = new Ranges(spec);
        Failover.Plan plan = new Failover.Plan(
                faults.stream().map(this::fault).toList(),
                ranges.check("--runs", runs, 1, 100),
                ranges.seconds("--warmup", warmup, 0, 600),
                parent);
        Failover figures = Failover.measure(
                new Contender("hedgerow", serve()),
                new Contender("etcd", List.of(etcd)),
                plan,
                spec.commandLine().getErr()::println);
        spec.commandLine().getOut().println(json ? Figures.asJson(figures) : Figures.asText(figures));
        return 0;
    }

    private Fault fault(String name) {
        return Stream.of(Fault.values())
                .filter(fault -> fault.toString().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new ParameterException(
                        spec.commandLine(), "'" + name + "' is not one of " + List.of(Fault.values())));
    }

    /** Through the launcher if this came from it, so that the members get its JVM options. */
    private List<String> serve() {
        String launcher = System.getenv("HEDGEROW_LAUNCHER");
        if (launcher != null) return List.of(launcher, "serve");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String mainClass = spec.root().userObject().getClass().getName();
        return List.of(java, "-cp", System.getProperty("java.class.path"), mainClass, "serve");
    }
}
