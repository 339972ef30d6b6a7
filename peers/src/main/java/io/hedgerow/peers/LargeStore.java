package io.hedgerow.peers;

import io.hedgerow.lab.local.Workspace;
import io.hedgerow.peers.StoreCluster.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Measures one server after the other, with the same data. */
@Command(
        name = "peers/store",
        description = "Measures a store of 1 KiB values at a tenth of its size and at its full size.",
        showDefaultValues = true)
public final class LargeStore implements Callable<Integer> {
    /** Four members, each with its indexes, its history and its half-empty pages. */
    private static final int DISK_PER_VALUE_BYTE = 7;

    private static final long LOGS_MIB = 4 << 10;

    @Parameters(paramLabel = "SERVER", description = "Any of ${COMPLETION-CANDIDATES}.")
    private List<Server> servers = new ArrayList<>(List.of(Server.values()));

    @Mixin
    private StorePlan plan = new StorePlan();

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;

    public static void main(String[] args) {
        System.exit(new CommandLine(new LargeStore())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    System.err.println("store: " + failure);
                    return CommandLine.ExitCode.SOFTWARE;
                })
                .execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Optional<String> mistake = plan.mistake();
        if (mistake.isPresent()) {
            System.err.println("store: " + mistake.get());
            return CommandLine.ExitCode.USAGE;
        }
        fitToDisk();
        for (Server server : servers) {
            try (Workspace workspace = Workspace.under(plan.directory)) {
                new StoreRun(server, plan, new StoreCluster(server, plan, workspace)).run();
            }
        }
        return CommandLine.ExitCode.OK;
    }

    private void fitToDisk() throws IOException {
        long freeMib = Files.getFileStore(plan.directory).getUsableSpace() >> 20;
        long fits = (freeMib - LOGS_MIB) / DISK_PER_VALUE_BYTE;
        System.out.printf("%s has %,d MiB free%n", plan.directory, freeMib);
        if (fits >= plan.mib) return;
        if (fits < StorePlan.LEAST_MIB) throw new IOException("that is too little for any size; name another --dir");
        System.out.printf("%,d MiB of values do not fit, so this run has %,d%n", plan.mib, fits);
        plan.mib = (int) fits;
    }
}
