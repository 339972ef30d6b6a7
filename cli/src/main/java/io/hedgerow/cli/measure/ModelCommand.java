package io.hedgerow.cli.measure;

import io.hedgerow.cli.common.LogLevel;
import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.model.ModelCheck;
import io.hedgerow.planner.MachineCosts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "model",
        description = "The planner's predictions beside real members. Takes about 15 minutes, on an idle machine.",
        showDefaultValues = true,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ModelCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private ReportFlags output = new ReportFlags();

    @Option(
            names = "--costs",
            paramLabel = "FILE",
            showDefaultValue = Visibility.NEVER,
            description = "What 'hedgerow calibrate' saved. Without it, this calibrates first.")
    private @Nullable Path costs;

    @Option(
            names = "--replicas",
            paramLabel = "N",
            split = ",",
            defaultValue = "3,5",
            description = "Sizes of cluster, from 3 to 5.")
    private List<Integer> replicas;

    @Option(
            names = "--sizes",
            paramLabel = "BYTES",
            split = ",",
            defaultValue = "200,2000",
            description = "Sizes of command.")
    private List<Integer> sizes;

    @Option(
            names = "--parts",
            paramLabel = "PART",
            split = ",",
            defaultValue = "capacity,conflicts,queues,jitter",
            description = "The comparisons to make.")
    private List<ModelCheck.Part> parts;

    @Option(names = "--seconds", paramLabel = "S", description = "How long to measure each point.")
    private double seconds = 4;

    @Override
    public Integer call() throws IOException, InterruptedException {
        LogLevel.defaultTo("error");
        Ranges ranges = new Ranges(spec);
        replicas.forEach(count -> ranges.check("--replicas", count, 3, 5));
        sizes.forEach(size -> ranges.check("--sizes", size, Workload.HEADER_BYTES, ReportFlags.MAX_COMMAND_BYTES));
        ModelCheck check;
        try {
            check = new ModelCheck(
                    costs == null ? Optional.empty() : Optional.of(MachineCosts.read(costs)),
                    output.protocols,
                    replicas,
                    sizes,
                    Set.copyOf(parts),
                    ranges.seconds("--seconds", seconds, 0.2, 3_600),
                    output.parent);
        } catch (IllegalArgumentException wrong) {
            throw new ParameterException(spec.commandLine(), wrong.getMessage(), wrong);
        }
        output.list(check.run(output.out, spec.commandLine().getErr()::println));
        return 0;
    }
}
