package io.hedgerow.sim.broken;

import io.hedgerow.api.Protocol;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads the rules from {@code src/test/resources/broken-rules}. A blank line ends each:
 *
 * <pre>
 * name: The rule, in a sentence.
 *   in package/Class
 *   on raft                    (optional: by default a core's own protocol, and all of them for the runtime)
 *   - text to replace          (these two may repeat)
 *   + what replaces it
 *   script package.Test#method (optional)
 * </pre>
 */
final class Catalogue {
    private static final Path FILES = Path.of("src/test/resources/broken-rules");

    /** By the name of the core's package. */
    private static final Map<String, Protocol> PROTOCOLS = Stream.of(Protocol.values())
            .collect(Collectors.toMap(protocol -> protocol.toString().replace("multi-", ""), protocol -> protocol));

    private Catalogue() {}

    static List<Rule> all() {
        List<Rule> rules = new ArrayList<>();
        try (Stream<Path> files = Files.list(FILES)) {
            for (Path file : files.sorted().toList()) {
                for (String entry : Files.readString(file).strip().split("\\R\\R")) rules.add(parse(entry));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rules;
    }

    /** The rules whose names begin with one of these. */
    static List<Rule> named(List<String> prefixes) {
        List<Rule> all = all();
        for (String prefix : prefixes) {
            if (all.stream().noneMatch(rule -> rule.name().startsWith(prefix))) {
                throw new IllegalArgumentException("no rule's name begins with '" + prefix + "'");
            }
        }
        return all.stream()
                .filter(rule -> prefixes.stream().anyMatch(rule.name()::startsWith))
                .toList();
    }

    private static Rule parse(String entry) {
        List<String> lines = entry.lines().map(String::strip).toList();
        String[] head = lines.get(0).split(": ", 2);
        String source = "";
        String from = "";
        String script = "";
        Protocol only = null;
        List<Rule.Edit> edits = new ArrayList<>();
        for (String line : lines.subList(1, lines.size())) {
            String key = line.split(" ", 2)[0];
            String text = line.substring(key.length()).strip();
            switch (key) {
                case "in" -> {
                    source = text;
                    only = PROTOCOLS.get(text.split("/")[0]);
                }
                case "on" -> only = Objects.requireNonNull(PROTOCOLS.get(text), line);
                case "-" -> from = text;
                case "+" -> edits.add(new Rule.Edit(from, text));
                case "script" -> script = text;
                default -> throw new IllegalArgumentException(head[0] + " has a line of no known kind: " + line);
            }
        }
        if (head.length < 2 || edits.isEmpty()) throw new IllegalArgumentException("not a whole rule: " + entry);
        return new Rule(
                head[0], head[1], source, only == null ? List.of(Protocol.values()) : List.of(only), edits, script);
    }
}
