package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** What releases have offered, a line for each thing. A line may be added, and never removed. */
public record Baseline(Path file, Set<String> lines) {
    public static Baseline named(String name) throws IOException {
        Path file = Path.of("baseline", name + ".txt");
        return new Baseline(file, new TreeSet<>(Files.readAllLines(file)));
    }

    /** Fails if a line is no longer offered, or if something new is not recorded and so would go unguarded. */
    public void check(Collection<String> offered) throws IOException {
        assertThat(without(lines, offered))
                .as("released, by %s, and now gone", file)
                .isEmpty();
        if (Boolean.getBoolean("baseline.extend")) {
            Files.write(file, new TreeSet<>(offered));
            return;
        }
        assertThat(without(offered, lines))
                .as("not in %s; to promise these for good, run with -Dbaseline.extend", file)
                .isEmpty();
    }

    private static SortedSet<String> without(Collection<String> these, Collection<String> those) {
        SortedSet<String> rest = new TreeSet<>(these);
        rest.removeAll(Set.copyOf(those));
        return rest;
    }
}
