package io.hedgerow.examples.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The job queue's README lists the lines that are not its own logic. */
class PlumbingTest {
    private static final Path SOURCES = Releases.PROJECT.resolve("src/main/java/org/example/jobs");
    private static final Pattern NOT_CODE = Pattern.compile("|(package |import |/?\\*|//).*");

    /** What a line names if it wires Hedgerow in, handles its failures, or does by hand what Hedgerow should. */
    private static final Pattern PLUMBING = Pattern.compile(
            "Hedgerow|TypedGroup|GroupListener|Published|Subscription"
                    + "|MachineType|Codec|\\bNode|Rejected|OutcomeUnknown|@Component|@Bean|byte\\[]|ByteBuffer|Thread|\\bcatch\\b");

    @Test
    void atMostTwentyLinesAreNotTheQueuesOwnLogic() throws IOException {
        String readme = Files.readString(Releases.PROJECT.resolve("README.md"));
        Matcher block = Pattern.compile("(?s)```text\n(.*?)```").matcher(readme);
        assertThat(block.find()).isTrue();
        List<String> listed = code(block.group(1));
        List<String> all = new ArrayList<>();
        try (Stream<Path> files = Files.list(SOURCES)) {
            for (Path file : files.toList()) all.addAll(code(Files.readString(file)));
        }

        assertThat(listed)
                .hasSizeLessThanOrEqualTo(20)
                .containsAll(code(Files.readString(SOURCES.resolve("Application.java"))));
        assertThat(readme).contains("these " + listed.size() + " lines");
        for (String line : listed) assertThat(all.remove(line)).as(line).isTrue();
        assertThat(all).as("the lines that are not listed").noneMatch(PLUMBING.asPredicate());
    }

    /** The lines that count: all but blank ones, comments, imports and lone closing braces. */
    private static List<String> code(String text) {
        return text.lines()
                .map(String::strip)
                .filter(line -> !NOT_CODE.matcher(line).matches() && !line.equals("}"))
                .toList();
    }
}
