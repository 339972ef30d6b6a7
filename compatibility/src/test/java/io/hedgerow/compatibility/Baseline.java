package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/**
 * What the manuals of releases have shown, a line for each thing. A line is never removed: one that is broken on purpose
 * is excused by the {@link Changelog}.
 *
 * @param nameOf gives the name under which the changelog must announce the loss of a line
 */
public record Baseline(List<String> lines, UnaryOperator<String> nameOf, Changelog changelog) {
    public static Baseline named(String name, UnaryOperator<String> nameOf) throws IOException {
        return new Baseline(linesOf(name), nameOf, Changelog.read());
    }

    static List<String> linesOf(String name) throws IOException {
        return Files.readAllLines(Path.of("baseline", name + ".txt"));
    }

    /** Lists what this build offers, so that a release can copy the lines that its manual shows. */
    public static void writeCandidates(String name, Collection<String> offered) throws IOException {
        Path folder = Files.createDirectories(Path.of("target", "offered"));
        Files.write(folder.resolve(name + ".txt"), new TreeSet<>(offered));
    }

    /** Fails if a line is gone unannounced. Whatever else is offered is free to change. */
    public void check(Collection<String> offered) {
        Set<String> kept = Set.copyOf(offered);
        List<String> unannounced = lines.stream()
                .filter(line -> !kept.contains(line))
                .filter(line -> !changelog.announces(nameOf.apply(line)))
                .map(line -> "`" + nameOf.apply(line) + "`, for: " + line)
                .toList();
        assertThat(unannounced)
                .as("released, and now gone; put it back, or list it under '%s' in CHANGELOG.md", Changelog.HEADING)
                .isEmpty();
    }
}
