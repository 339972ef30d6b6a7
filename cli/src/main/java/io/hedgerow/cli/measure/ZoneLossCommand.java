package io.hedgerow.cli.measure;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.common.LogLevel;
import io.hedgerow.lab.growth.ZoneLoss;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "zone-loss",
        description = "Simulates a large cluster that loses one of three zones, and checks that it repairs itself.",
        showDefaultValues = true,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ZoneLossCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(names = "--protocol", paramLabel = "P", description = "The groups' protocol.")
    private Protocol protocol = Protocol.QUEPAXA;

    @Option(names = "--members", paramLabel = "M", description = "How many members, from 6 to 1000.")
    private int members = 200;

    @Option(names = "--groups", paramLabel = "G", description = "How many groups of three replicas.")
    private int groups = 10_000;

    @Mixin
    private SimulationFlags flags = new SimulationFlags();

    @Override
    public Integer call() {
        LogLevel.defaultTo("error"); // each member would warn of every one that it cannot reach
        Ranges ranges = new Ranges(spec);
        ZoneLoss result = ZoneLoss.measure(
                protocol,
                ranges.check("--members", members, ZoneLoss.VOTERS + 1, 1000),
                ranges.check("--groups", groups, 1, 10_000),
                flags.seed,
                spec.commandLine().getErr()::println);
        String text = flags.json ? Figures.asJson(result).put("simulated", true).toString() : asText(result);
        spec.commandLine().getOut().println(text);
        return result.isClean() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private static String asText(ZoneLoss result) {
        return String.format(
                Locale.ROOT,
                "Simulated: %d of %d members were lost, and %,d of %,d groups kept their majority.%n"
                        + "%,d were back at three replicas after %.0f s, of which %d s were the wait before repairs.%n"
                        + "%,d calls, %,d failed, the slowest took %.0f ms; %,d groups lost or doubled a write.",
                result.membersLost(),
                result.members(),
                result.groupsWithMajority(),
                result.groups(),
                result.repaired(),
                result.repairSeconds(),
                ZoneLoss.REPAIR_AFTER.toSeconds(),
                result.calls(),
                result.failedCalls(),
                result.slowestCallMs(),
                result.miscounted());
    }
}
