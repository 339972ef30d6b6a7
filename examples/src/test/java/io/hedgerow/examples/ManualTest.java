package io.hedgerow.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The README and the pages under docs: their Java compiles, and their links lead somewhere. */
class ManualTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern JAVA = Pattern.compile("(?s)```java\n(.*?)```");
    private static final Pattern LINK = Pattern.compile("]\\(([^)#:]*)(?:#([^)]+))?\\)");

    /** What the pages take as given. */
    private static final String SURROUNDINGS = """
            import io.hedgerow.*; import io.hedgerow.api.*; import io.hedgerow.spi.*; import io.hedgerow.examples.*;
            import io.hedgerow.sim.*; import io.hedgerow.sim.parts.*; import io.hedgerow.kv.*; import io.hedgerow.kv.model.*;
            import io.hedgerow.planner.*; import java.io.*; import java.nio.*; import java.nio.file.*; import java.time.*;
            import java.util.*; import org.junit.jupiter.api.io.TempDir;
            import io.hedgerow.sim.kit.*; import io.hedgerow.typed.*; import io.hedgerow.jackson.*; import io.hedgerow.spring.*;
            import org.springframework.context.annotation.Bean; import org.springframework.context.annotation.Configuration;
            import org.springframework.stereotype.Component; import io.hedgerow.rocksdb.*;
            %s
            abstract class Page {
                Path dir; Map<String, String> addresses, peers; byte[] bytes, add, get; Node node;
                abstract void reload(List<io.hedgerow.kv.model.Event> events);
                abstract boolean isTransfer(ByteBuffer command);
                abstract long accountOf(ByteBuffer command);
                static native LogStore openMyStore(Path directory);
                %s
            }
            """;

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of("README.md", "CHANGELOG.md", "peers/README.md", "examples/job-queue/README.md")
                                    .map(ROOT::resolve),
                            docs.filter(file -> file.toString().endsWith(".md")).sorted())
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void javaCompiles(Path page, @TempDir Path classes) throws IOException {
        if (page.endsWith("tutorial.md")) return; // its blocks are whole files, which TutorialIT builds and runs
        for (MatchResult block : JAVA.matcher(Files.readString(page)).results().toList()) {
            assertThat(complaintsAbout(block.group(1), classes)).isEmpty();
        }
    }

    @Test
    void wrongJavaDoesNot(@TempDir Path classes) {
        assertThat(complaintsAbout("node.createGrope();", classes)).contains("createGrope");
    }

    @ParameterizedTest
    @MethodSource("pages")
    void linksLeadSomewhere(Path page) throws IOException {
        for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (link.group(2) != null)
                assertThat(anchors(target)).as(link.group()).contains(link.group(2));
        }
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }

    private static String complaintsAbout(String block, Path classes) {
        boolean declares =
                Stream.of("class ", "final class ", "record ", "public ", "@").anyMatch(block::startsWith);
        // Two packages have an Event, and only a typed machine's takes an argument.
        String event =
                block.contains("Event<") ? "import io.hedgerow.typed.Event;" : "import io.hedgerow.kv.model.Event;";
        // A reader would put such a class in a file of its own, where it needs no page around it.
        String member = block.startsWith("class ") ? "static " + block : block;
        JavaFileObject source = new SimpleJavaFileObject(URI.create("page:/Page.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean lenient) {
                return SURROUNDINGS.formatted(
                        event, declares ? member : "void run() throws Exception {\n" + block + "}");
            }
        };
        StringWriter complaints = new StringWriter();
        List<String> options = List.of("-proc:none", "-nowarn", "-d", classes.toString());
        boolean compiled = ToolProvider.getSystemJavaCompiler()
                .getTask(complaints, null, null, options, null, List.of(source))
                .call();
        return compiled ? "" : block + complaints;
    }
}
