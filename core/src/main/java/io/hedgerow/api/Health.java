package io.hedgerow.api;

import java.util.List;

/**
 * Whether calls on a member can succeed now.
 *
 * @param problems a sentence for each thing that stands in their way; none if the member is healthy
 */
public record Health(List<String> problems) {
    public static final Health GOOD = new Health(List.of());

    public Health {
        problems = List.copyOf(problems);
    }

    public boolean isHealthy() {
        return problems.isEmpty();
    }

    @Override
    public String toString() {
        return isHealthy() ? "healthy" : String.join("; ", problems);
    }
}
