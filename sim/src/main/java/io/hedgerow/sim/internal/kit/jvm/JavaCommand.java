package io.hedgerow.sim.internal.kit.jvm;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The command line of a JVM that can load what this one can. Modules go on its class path, where nothing is closed. */
final class JavaCommand {
    private static final String PATCH = "--patch-module=";

    /** Options that the user's code may need. Agents and debuggers are left out. */
    private static final Pattern INHERITED = Pattern.compile(
            "-(ea|da|enableassertions|disableassertions)(:.*)?|-Xmx.*|-Xss.*|--enable-preview|--add-modules=jdk\\.[\\w.]*");

    private static final Pattern OPENS_JDK = Pattern.compile("(--add-(?:opens|exports)=(?:java|jdk)\\.[^=]*)=.*");

    private JavaCommand() {}

    /** Writes the options to a file in the directory, since a class path may be too long for a command line. */
    static List<String> prepare(Path directory, ClassLoader userLoader) throws IOException {
        List<String> given = ManagementFactory.getRuntimeMXBean().getInputArguments();
        List<String> options = new ArrayList<>(List.of(
                "-XX:+IgnoreUnrecognizedVMOptions",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-cp",
                String.join(File.pathSeparator, classPath(given, userLoader))));
        for (String option : given) {
            Matcher opens = OPENS_JDK.matcher(option);
            if (opens.matches()) options.add(opens.group(1) + "=ALL-UNNAMED");
            if (INHERITED.matcher(option).matches()) options.add(option);
        }
        Path file = directory.resolve("options");
        Charset launchers = Charset.forName(System.getProperty("native.encoding", "UTF-8"));
        Files.write(file, options.stream().map(JavaCommand::quoted).toList(), launchers);
        return List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "@" + file);
    }

    private static Set<String> classPath(List<String> given, ClassLoader userLoader) throws IOException {
        Set<String> entries = new LinkedHashSet<>();
        for (String option : given) {
            if (option.startsWith(PATCH))
                entries.addAll(split(option.substring(option.indexOf('=', PATCH.length()) + 1)));
        }
        for (String entry : split(System.getProperty("jdk.module.path", ""))) entries.addAll(modulesAt(Path.of(entry)));
        // Launchers such as JUnit's console load the tests by a class loader of their own.
        for (ClassLoader loader = userLoader; loader != null; loader = loader.getParent()) {
            if (loader instanceof URLClassLoader withUrls) entries.addAll(filesOf(withUrls));
        }
        entries.addAll(split(System.getProperty("java.class.path", "")));
        return entries;
    }

    /** An entry of a module path is a module, or a directory of modules. */
    private static List<String> modulesAt(Path entry) throws IOException {
        if (!Files.isDirectory(entry) || Files.exists(entry.resolve("module-info.class"))) {
            return List.of(entry.toString());
        }
        try (Stream<Path> modules = Files.list(entry)) {
            return Stream.concat(Stream.of(entry), modules.sorted())
                    .map(Path::toString)
                    .toList();
        }
    }

    private static List<String> filesOf(URLClassLoader loader) {
        List<String> files = new ArrayList<>();
        for (URL url : loader.getURLs()) {
            if (!url.getProtocol().equals("file")) continue;
            try {
                files.add(Path.of(url.toURI()).toString());
            } catch (URISyntaxException notEscaped) {
                files.add(url.getPath());
            }
        }
        return files;
    }

    private static List<String> split(String path) {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(path)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    private static String quoted(String option) {
        return '"' + option.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
