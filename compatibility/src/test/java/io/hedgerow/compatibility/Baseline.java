package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/**
 * What the manuals of releases have shown, a line for each thing. The file begins with the lines of 1.0.0, and those of a
 * later release follow a line such as {@code # 2.0.0}. A line is never removed: one that is broken on purpose is excused by
 * a later release's row in the {@link Changelog}.
 *
 * @param releases for each line, the last release that lists it
 * @param nameOf gives the name under which the changelog must announce the loss of a line
 */
public record Baseline(Map<String, String> releases, UnaryOperator<String> nameOf, Changelog changelog) {
    private static final String RELEASE = "# ";

    public static Baseline named(String name, UnaryOperator<String> nameOf) throws IOException {
        return parse(Files.readAllLines(fileOf(name)), nameOf, Changelog.read());
    }

    static Baseline parse(List<String> file, UnaryOperator<String> nameOf, Changelog changelog) {
        Map<String, String> releases = new LinkedHashMap<>();
        String release = "1.0.0";
        for (String line : file) {
            if (line.startsWith(RELEASE)) release = line.substring(RELEASE.length());
            else releases.put(line, release);
        }
        return new Baseline(releases, nameOf, changelog);
    }

    static Path fileOf(String name) {
        return Path.of("baseline", name + ".txt");
    }

    Set<String> lines() {
        return releases.keySet();
    }

    /** Lists what this build offers, so that a release can copy the lines that its manual shows. */
    public static void writeCandidates(String name, Collection<String> offered) throws IOException {
        Path folder = Files.createDirectories(Path.of("target", "offered"));
        Files.write(folder.resolve(name + ".txt"), new TreeSet<>(offered));
    }

    /** Fails if a line is gone unannounced. Whatever else is offered is free to change. */
    public void check(Collection<String> offered) {
        Set<String> kept = Set.copyOf(offered);
        List<String> unannounced = lines().stream()
                .filter(line -> !kept.contains(line) && breaking(line).isEmpty())
                .map(line -> "`" + nameOf.apply(line) + "`, for: " + line)
                .toList();
        assertThat(unannounced)
                .as("released, and now gone; put it back, or list it under '%s' in CHANGELOG.md", Changelog.HEADING)
                .isEmpty();

        // A row names many lines. Those that its release did not break must not stay excused for ever.
        assertThat(lines())
                .filteredOn(line -> kept.contains(line)
                        && breaking(line).stream().anyMatch(release -> !release.equals(Changelog.UNRELEASED)))
                .as("still offered, though a release's row has its name; list it again under that release")
                .isEmpty();
    }

    private List<String> breaking(String line) {
        return changelog.breaking(nameOf.apply(line), Objects.requireNonNull(releases.get(line)));
    }
}
