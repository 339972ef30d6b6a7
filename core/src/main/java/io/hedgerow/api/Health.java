package io.hedgerow.api;

import java.util.List;

/**
 * Whether calls on a member can succeed now.
 *
 * @param problems a sentence for each thing that stands in their way; none if the member is healthy
 * @param warnings a sentence for each thing that lets calls through, but leaves less room for a further failure
 */
public record Health(List<String> problems, List<String> warnings) {
    public static final Health GOOD = new Health(List.of());

    public Health {
        problems = List.copyOf(problems);
        warnings = List.copyOf(warnings);
    }

    public Health(List<String> problems) {
        this(problems, List.of());
    }

    public boolean isHealthy() {
        return problems.isEmpty();
    }

    @Override
    public String toString() {
        if (!isHealthy()) return String.join("; ", problems);
        return warnings.isEmpty() ? "healthy" : "healthy, but " + String.join("; ", warnings);
    }
}
