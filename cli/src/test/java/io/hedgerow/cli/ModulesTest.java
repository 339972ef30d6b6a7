package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A module uses only the public packages of another. The one exception is the simulator, which runs the library's own
 * runtime. These tests read the sources, because a compiled class keeps no use of a constant that it has copied, and
 * because not every module is on this one's class path.
 */
class ModulesTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final Pattern PACKAGE = Pattern.compile("^package ([\\w.]+);", Pattern.MULTILINE);
    private static final Pattern INTERNAL =
            Pattern.compile("\\bio\\.hedgerow(\\.[a-z0-9]+)*\\.internal(\\.[a-z0-9]+)*\\b");
    private static final Pattern EXPORT = Pattern.compile("\\bexports\\s+([\\w.]+)(?:\\s+to\\s+([^;]+))?;");

    private record Source(String module, String file, String text) {}

    @Test
    void noModuleUsesTheInternalsOfAnother() throws IOException {
        List<Source> sources = mainSources();
        assertThat(sources).extracting(Source::module).contains("core", "sim", "server", "lab", "cli", "peers");
        assertThat(intrusions(sources)).isEmpty();
    }

    @Test
    void anIntrusionIsFoundWithOrWithoutAnImport() {
        String wire = "io.hedgerow.internal.wire";
        String world = "io.hedgerow.sim.internal.world";
        List<Source> sources = List.of(
                new Source("core", "Owner", "package " + wire + ";"),
                new Source("sim", "Allowed", "package " + world + ";\nimport " + wire + ".Encoder;"),
                new Source("kv", "Importing", "import static " + wire + ".Levels.NEWEST;"),
                new Source("lab", "Qualifying", "var time = new " + world + ".Timeline();"));
        assertThat(intrusions(sources)).containsExactly("Importing uses " + wire, "Qualifying uses " + world);
    }

    @Test
    void internalsAreExportedOnlyFromTheLibraryToTheSimulator() throws IOException {
        List<String> exports = new ArrayList<>();
        for (Source source : mainSources()) {
            if (!source.file().endsWith("module-info.java")) continue;
            for (Matcher export = EXPORT.matcher(source.text()); export.find(); ) {
                if (INTERNAL.matcher(export.group(1)).matches())
                    exports.add(source.module() + " to " + export.group(2));
            }
        }
        assertThat(exports).containsOnly("core to io.hedgerow.sim");
    }

    /** Two modules that shared a package could use each other's package-private classes. */
    @Test
    void eachPackageBelongsToOneModule() throws IOException {
        List<Source> sources = mainSources();
        Map<String, String> owners = owners(sources);
        for (Source source : sources) {
            Matcher declared = PACKAGE.matcher(source.text());
            if (declared.find()) assertThat(owners).as(source.file()).containsEntry(declared.group(1), source.module());
        }
    }

    private static List<String> intrusions(List<Source> sources) {
        Map<String, String> owners = owners(sources);
        List<String> found = new ArrayList<>();
        for (Source source : sources) {
            for (Matcher used = INTERNAL.matcher(source.text()); used.find(); ) {
                String owner = owners.getOrDefault(used.group(), source.module());
                boolean allowed = owner.equals(source.module())
                        || (owner.equals("core") && source.module().equals("sim"));
                if (!allowed) found.add(source.file() + " uses " + used.group());
            }
        }
        return found;
    }

    /** The module of each package. */
    private static Map<String, String> owners(List<Source> sources) {
        Map<String, String> owners = new HashMap<>();
        for (Source source : sources) {
            Matcher declared = PACKAGE.matcher(source.text());
            if (declared.find()) owners.put(declared.group(1), source.module());
        }
        return owners;
    }

    private static List<Source> mainSources() throws IOException {
        List<Source> sources = new ArrayList<>();
        for (Path module : modules(ROOT)) {
            Path main = module.resolve("src/main/java");
            if (!Files.isDirectory(main)) continue;
            try (Stream<Path> files = Files.walk(main)) {
                for (Path file :
                        files.filter(path -> path.toString().endsWith(".java")).toList()) {
                    String name = ROOT.relativize(module).toString();
                    sources.add(new Source(name, ROOT.relativize(file).toString(), Files.readString(file)));
                }
            }
        }
        return sources;
    }

    /** The directories with a POM, at any depth below one that has a POM too. */
    private static List<Path> modules(Path parent) throws IOException {
        List<Path> modules = new ArrayList<>();
        try (Stream<Path> children = Files.list(parent)) {
            for (Path child : children.filter(path -> Files.exists(path.resolve("pom.xml")))
                    .toList()) {
                modules.add(child);
                modules.addAll(modules(child));
            }
        }
        return modules;
    }
}
