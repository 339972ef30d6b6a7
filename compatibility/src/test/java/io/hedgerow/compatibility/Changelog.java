package io.hedgerow.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The released names that {@code CHANGELOG.md} says are broken, each in a row of a table with its upgrade step. */
record Changelog(Set<String> brokenNames) {
    static final String HEADING = "### Broken names";

    private static final Pattern NAME_AND_STEP = Pattern.compile("\\| `([^`]+)` \\| *[^| ].*\\|");

    static Changelog read() throws IOException {
        return parse(Files.readAllLines(Path.of("..", "CHANGELOG.md")));
    }

    static Changelog parse(List<String> lines) {
        Set<String> names = new HashSet<>();
        boolean underHeading = false;
        for (String line : lines) {
            if (line.startsWith("#")) underHeading = line.equals(HEADING);
            Matcher row = NAME_AND_STEP.matcher(line);
            if (underHeading && row.matches()) names.add(row.group(1));
        }
        return new Changelog(names);
    }

    boolean announces(String name) {
        return brokenNames.contains(name);
    }
}
