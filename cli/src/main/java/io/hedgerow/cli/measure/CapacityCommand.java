package io.hedgerow.cli.measure;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.common.LogLevel;
import io.hedgerow.lab.growth.Capacity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "capacity",
        description = "Simulates clusters of several sizes at full load, and compares their throughput.",
        showDefaultValues = true,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class CapacityCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(names = "--protocol", paramLabel = "P", description = "The groups' protocol.")
    private Protocol protocol = Protocol.QUEPAXA;

    @Option(
            names = "--members",
            paramLabel = "M",
            split = ",",
            defaultValue = "3,30",
            description = "The sizes, each from 3 to 100. All are compared with the first.")
    private List<Integer> sizes;

    @Option(names = "--outstanding", paramLabel = "K", description = "Commands in flight in each group.")
    private int outstanding = Capacity.OUTSTANDING_PER_GROUP;

    @Option(names = "--seconds", paramLabel = "S", description = "Simulated time for which to measure each size.")
    private double seconds = 2;

    @Mixin
    private SimulationFlags flags = new SimulationFlags();

    @Override
    public Integer call() {
        LogLevel.defaultTo("warn");
        Ranges ranges = new Ranges(spec);
        sizes.forEach(size -> ranges.check("--members", size, 3, 100));
        ranges.check("--outstanding", outstanding, 1, 1024);
        Duration window = ranges.seconds("--seconds", seconds, 0.1, 600);
        List<Capacity> results = new ArrayList<>();
        for (int size : sizes) {
            Capacity result = Capacity.measure(protocol, size, outstanding, window, flags.seed);
            results.add(result);
            double ratio = (double) result.commandsPerS()
                    / (double) Math.max(1, results.get(0).commandsPerS());
            spec.commandLine().getOut().println(flags.json ? asJson(result, ratio) : asText(result, ratio));
        }
        return results.stream().allMatch(result -> result.errors() == 0) ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private static String asJson(Capacity result, double ratio) {
        return Figures.asJson(result)
                .put("ratio", Math.round(ratio * 100) / 100.0)
                .put("simulated", true)
                .toString();
    }

    private String asText(Capacity result, double ratio) {
        return String.format(
                Locale.ROOT,
                "Simulated, %d members, %d groups: %,d commands/s, %.1f times that of %d members; mean %.1f ms, %,d errors",
                result.members(),
                result.groups(),
                result.commandsPerS(),
                ratio,
                sizes.get(0),
                result.meanMs(),
                result.errors());
    }
}
