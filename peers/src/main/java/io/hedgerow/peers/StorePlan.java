package io.hedgerow.peers;

import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import picocli.CommandLine.Option;

/** The size of a {@link LargeStore} run, and the lengths of its phases. */
final class StorePlan {
    static final int LEAST_MIB = 10;

    @Option(names = "--mib", paramLabel = "N", description = "The values' size in all; less if the disk lacks room.")
    int mib = 8192;

    @Option(names = "--dir", paramLabel = "DIR", description = "Where the members keep their data.")
    Path directory = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--heap", paramLabel = "SIZE", description = "The heap of a Hedgerow member.")
    String heap = "256m";

    @Option(
            names = "--warmup",
            paramLabel = "SECONDS",
            description = "The load before puts, and before gets, are counted.")
    int warmup = 10;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "How long puts, and gets, are counted.")
    int seconds = 10;

    @Option(names = "--latency-seconds", paramLabel = "SECONDS", description = "How long each p99 is measured.")
    int latencySeconds = 8;

    @Option(names = "--outstanding", paramLabel = "N", description = "The calls in flight while they are counted.")
    int outstanding = 512;

    @Option(names = "--rate", paramLabel = "N", description = "Puts a second, under each p99 and the catching up.")
    int rate = 1000;

    @Option(names = "--kills", paramLabel = "N", description = "How many kills are timed at each size; may be 0.")
    int kills = 3;

    @Option(names = "--cut-seconds", paramLabel = "SECONDS", description = "How long the new member's link is cut.")
    int cutSeconds = 3;

    @Option(names = "--no-catch-up", description = "Leaves out the new member.")
    boolean noCatchUp;

    @Option(
            names = "--fill-seconds",
            paramLabel = "SECONDS",
            description = "The most time for each filling. The run then goes on at the size that it has reached.")
    int fillSeconds = 3600;

    @Option(names = "--patience", paramLabel = "SECONDS", description = "The most time for a start or a catching up.")
    int patience = 900;

    Optional<String> mistake() {
        if (mib < LEAST_MIB) return Optional.of("--mib must be at least " + LEAST_MIB);
        if (IntStream.of(warmup, kills, cutSeconds).anyMatch(number -> number < 0)) {
            return Optional.of("--warmup, --kills and --cut-seconds must not be negative");
        }
        if (IntStream.of(seconds, latencySeconds, outstanding, rate, fillSeconds, patience)
                .anyMatch(number -> number < 1)) {
            return Optional.of("times, --outstanding and --rate must be at least 1");
        }
        return Optional.empty();
    }
}
