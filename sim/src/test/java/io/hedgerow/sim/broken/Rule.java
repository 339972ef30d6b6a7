package io.hedgerow.sim.broken;

import io.hedgerow.api.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A safety rule, and an edit of one source file that breaks it.
 *
 * @param source the class to edit, as a path below {@code io/hedgerow/internal}
 * @param protocols those that the random runs use
 * @param script the test, as {@code Class#method}, that must notice if no random run does; or empty
 */
record Rule(String name, String statement, String source, List<Protocol> protocols, List<Edit> edits, String script) {
    private static final Path SOURCES = Path.of("../core/src/main/java/io/hedgerow/internal");

    /** Replaces text that occurs exactly once. Any run of white space matches any other. */
    record Edit(String from, String to) {
        String applyTo(String code) {
            String pattern = Stream.of(from.split("\\s+")).map(Pattern::quote).collect(Collectors.joining("\\s*"));
            Matcher matcher = Pattern.compile(pattern).matcher(code);
            long found = matcher.results().count();
            if (found != 1) throw new IllegalStateException("'" + from + "' occurs " + found + " times, and not once");
            return matcher.replaceFirst(Matcher.quoteReplacement(to));
        }
    }

    String className() {
        return "io.hedgerow.internal." + source.replace('/', '.');
    }

    /** The file as it would be without the rule. */
    String brokenSource() {
        try {
            String code = Files.readString(SOURCES.resolve(source + ".java"));
            for (Edit edit : edits) code = edit.applyTo(code);
            return code;
        } catch (IOException | IllegalStateException e) {
            throw new IllegalStateException(name + " no longer fits " + source + ".java: " + e.getMessage(), e);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
