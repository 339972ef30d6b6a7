package io.hedgerow.cli.plan;

import io.hedgerow.planner.Plan;
import io.hedgerow.planner.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "plan",
        description = "Ranks protocols and leader sites for a deployment, from a queueing model.",
        footer = {
            "%nExamples:",
            "  hedgerow plan --rtt examples/round-trips.csv --sites dublin,virginia,oregon",
            "  hedgerow plan --rtt examples/round-trips.csv --choose 3 --out plan",
            "  hedgerow plan --rtt examples/round-trips.csv --home tokyo --clients tokyo=9,oregon",
            "  hedgerow plan --lan --replicas 5 --rate 50000 --size 1024"
        },
        abbreviateSynopsis = true,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class PlanCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private PlanSites sites;

    @Option(names = "--rate", paramLabel = "PER_S", description = "Commands a second, from all clients. Default: 1000.")
    private double rate = Workload.DEFAULT.ratePerS();

    @Option(names = "--size", paramLabel = "BYTES", description = "A command's size. Default: ${DEFAULT-VALUE}.")
    private int size = Workload.DEFAULT.commandBytes();

    @Option(
            names = "--conflict-rate",
            paramLabel = "SHARE",
            description = "For EPaxos, the share of commands that write one and the same key, 0 to 1."
                    + " Default: 1, as for a state machine that declares no conflicts.")
    private double conflicts = Workload.DEFAULT.conflictShare();

    @Mixin
    private PlanAssumptions assumptions;

    @Option(names = "--out", paramLabel = "DIR", description = "Also write an HTML report, DIR/plan.html.")
    private @Nullable Path out;

    @Option(names = "--json", description = "Print JSON instead of tables.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        PlanSummary plan = plan();
        List<Path> files = out == null ? List.of() : List.of(writeReport(plan, out));
        spec.commandLine().getOut().println(json ? PlanJson.of(plan, files) : PlanText.of(plan, files));
        return 0;
    }

    private PlanSummary plan() throws IOException {
        try {
            Workload load = new Workload(rate, size, conflicts);
            PlanSites.Choice choice = sites.read();
            return new PlanSummary(Plan.of(choice.deployment(), load, assumptions.read()), choice.leftOut());
        } catch (IllegalArgumentException wrong) {
            throw new ParameterException(spec.commandLine(), wrong.getMessage(), wrong);
        }
    }

    private static Path writeReport(PlanSummary plan, Path folder) throws IOException {
        if (Files.isRegularFile(folder)) {
            throw new IOException("--out needs a folder, but " + folder + " is a file");
        }
        return PlanReport.of(plan).write(folder.resolve("plan.html"));
    }
}
