package io.hedgerow.sim.internal.kit;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The user's generators of commands and, if there is one, of queries. */
public record Workload(
        Function<RandomGenerator, byte[]> commands,
        @Nullable Function<RandomGenerator, Probe> queries) {
    private static final int QUERIES_PER_COMMAND = 2;

    byte[] command(RandomGenerator random) {
        return Objects.requireNonNull(commands.apply(random), "the generator returned null");
    }

    /** The queries to ask after one command. */
    List<Probe> probes(RandomGenerator random) {
        if (queries == null) return List.of();
        Map<String, Probe> byLabel = new LinkedHashMap<>(); // answers are kept by label
        for (int i = 0; i < QUERIES_PER_COMMAND; i++) {
            Probe probe = queries.apply(random);
            byLabel.putIfAbsent(probe.label(), probe);
        }
        return List.copyOf(byLabel.values());
    }
}
