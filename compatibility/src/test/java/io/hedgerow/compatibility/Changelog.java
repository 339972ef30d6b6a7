package io.hedgerow.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The released names that {@code CHANGELOG.md} says are broken, each in a row of a table with its upgrade step.
 *
 * @param sections newest first
 */
record Changelog(List<Section> sections) {
    static final String HEADING = "### Broken names";
    static final String UNRELEASED = "Unreleased";

    private static final Pattern NAME_AND_STEP = Pattern.compile("\\| `([^`]+)` \\| *[^| ].*\\|");

    record Section(String release, Set<String> brokenNames) {}

    static Changelog read() throws IOException {
        return parse(Files.readAllLines(Path.of("..", "CHANGELOG.md")));
    }

    static Changelog parse(List<String> lines) {
        List<Section> sections = new ArrayList<>();
        Set<String> names = new HashSet<>();
        boolean underHeading = false;
        for (String line : lines) {
            if (line.startsWith("## ")) {
                names = new HashSet<>();
                sections.add(new Section(line.split(" ", -1)[1], names));
            }
            if (line.startsWith("#")) underHeading = line.equals(HEADING);
            Matcher row = NAME_AND_STEP.matcher(line);
            if (underHeading && row.matches()) names.add(row.group(1));
        }
        return new Changelog(sections);
    }

    /** The releases after the given one that have a row for the name. One without a section yet has none after it. */
    List<String> breaking(String name, String since) {
        int later = Math.max(0, sections.stream().map(Section::release).toList().indexOf(since));
        return sections.subList(0, later).stream()
                .filter(section -> section.brokenNames().contains(name))
                .map(Section::release)
                .toList();
    }
}
