package io.hedgerow.peers;

import io.hedgerow.lab.load.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import picocli.CommandLine.Option;

/** The flags that every system's run shares with {@code hedgerow bench}. */
final class Plan {
    static final int MAX_COMMAND_BYTES = 64 << 10;

    @Option(names = "--outstanding", split = ",", paramLabel = "K", description = "Commands in flight, in turn.")
    List<Integer> levels = new ArrayList<>(List.of(1024, 1));

    @Option(names = "--size", paramLabel = "BYTES", description = "A command's size.")
    int size = Workload.DEFAULT_BYTES;

    @Option(names = "--seconds", paramLabel = "S", description = "How long to measure each level.")
    int seconds = 6;

    @Option(names = "--warmup", paramLabel = "S", description = "How long to run each level before that.")
    int warmup = 24;

    /** What is wrong with the flags, if anything. */
    Optional<String> mistake() {
        if (size < Workload.HEADER_BYTES || size > MAX_COMMAND_BYTES) {
            return Optional.of("--size must be from " + Workload.HEADER_BYTES + " to " + MAX_COMMAND_BYTES);
        }
        if (Collections.min(levels) < 1) return Optional.of("--outstanding must be at least 1");
        if (seconds < 1) return Optional.of("--seconds must be at least 1");
        return warmup < 0 ? Optional.of("--warmup cannot be negative") : Optional.empty();
    }

    List<String> asArguments() {
        String outstanding = levels.stream().map(String::valueOf).collect(Collectors.joining(","));
        return List.of("--outstanding=" + outstanding, "--size=" + size, "--seconds=" + seconds, "--warmup=" + warmup);
    }
}
