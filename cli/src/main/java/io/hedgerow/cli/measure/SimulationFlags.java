package io.hedgerow.cli.measure;

import picocli.CommandLine.Option;

/** The flags shared by the commands that measure one simulated run. */
final class SimulationFlags {
    @Option(names = "--seed", paramLabel = "S", description = "Decides the timing of messages and threads.")
    long seed = 1;

    @Option(names = "--json", description = "Prints JSON alone on standard output.")
    boolean json;
}
