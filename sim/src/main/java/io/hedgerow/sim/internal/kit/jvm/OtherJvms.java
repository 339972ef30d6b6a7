package io.hedgerow.sim.internal.kit.jvm;

import io.hedgerow.sim.internal.kit.Cause;
import io.hedgerow.sim.internal.kit.Finding;
import io.hedgerow.sim.internal.kit.Trace;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Replays traces in one JVM of each {@link Variant}, one after another. It leaves no process and no file behind. */
public final class OtherJvms {
    /** The rarest salt is drawn once in eight starts, so this many miss it less than once in 10^11 checks. */
    private static final int MAX_STARTS = 200;

    private static final int MAX_SHOWN_OUTPUT = 4000;
    private static final String OUTPUT = "output";
    private static final String ERRORS = "errors";

    /** A line of {@code -verbose:class}, unless it is for a generated class or one that users cannot name. */
    private static final Pattern LOADED =
            Pattern.compile("] (?!sun\\.|jdk\\.|java\\.lang\\.invoke\\.)([^\\s/]+) source: ");

    private static final Pattern JVMS_OWN_PROPERTY = Pattern.compile("(java|jdk|sun|user|file)\\..*");

    private final Recipe factory;
    private final @Nullable Recipe view;
    private final ClassLoader userLoader;

    /**
     * Starts nothing yet.
     *
     * @throws IllegalArgumentException if a function cannot be made again in another JVM
     */
    public OtherJvms(Serializable factory, @Nullable Serializable view) {
        this.factory = Recipe.of(factory, "the factory");
        this.view = view == null ? null : Recipe.of(view, "the function for compareStatesBy");
        userLoader = factory.getClass().getClassLoader();
    }

    /**
     * Returns the first difference from what the traces expect.
     *
     * @param patience how long each JVM may take
     * @throws IllegalStateException if a JVM gives no answer
     */
    public Optional<Finding> replay(List<Trace> traces, Duration patience) {
        try {
            Path directory = Files.createTempDirectory("hedgerow-check");
            try {
                new Job(factory, view, properties(), traces).write(directory.resolve(ReplayMain.JOB));
                return new Launcher(directory, JavaCommand.prepare(directory, userLoader), patience).runEachVariant();
            } finally {
                delete(directory);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot replay in another JVM; call inThisJvmOnly() to do without", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while another JVM was replaying", e);
        }
    }

    private static Map<String, String> properties() {
        Map<String, String> properties = new TreeMap<>();
        for (String name : System.getProperties().stringPropertyNames()) {
            if (!JVMS_OWN_PROPERTY.matcher(name).matches()) properties.put(name, System.getProperty(name, ""));
        }
        return properties;
    }

    private static void delete(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) Files.delete(file);
        }
        Files.delete(directory);
    }

    private record Launcher(Path directory, List<String> java, Duration patience) {
        Optional<Finding> runEachVariant() throws IOException, InterruptedException {
            for (Variant variant : Variant.values()) {
                Optional<Finding> finding = run(variant, variant.otherDefaults());
                if (finding.isPresent()) {
                    // If the difference goes away with this JVM's defaults, then it came from those.
                    return run(variant, Variant.thisJvmsDefaults())
                            .or(() -> finding.map(found -> blameDefaults(found, variant)));
                }
                if (variant == Variant.MIRRORED) listLoadedClasses();
            }
            return Optional.empty();
        }

        private static Finding blameDefaults(Finding found, Variant variant) {
            String what = found.what() + "\n    that JVM had " + String.join(" ", variant.otherDefaults());
            return new Finding(found.seed(), found.step(), what, Cause.JVM_DEFAULTS, null);
        }

        /** The first JVM shows which enums the machine uses, so that the later ones can choose their hashes. */
        private void listLoadedClasses() throws IOException {
            List<String> names = LOADED.matcher(read(OUTPUT))
                    .results()
                    .map(line -> line.group(1))
                    .toList();
            Files.write(directory.resolve(ReplayMain.CLASSES), names);
        }

        private Optional<Finding> run(Variant variant, List<String> defaults) throws IOException, InterruptedException {
            List<String> command = new ArrayList<>(java);
            command.addAll(variant.hashOptions());
            command.addAll(defaults);
            if (variant == Variant.MIRRORED) command.add("-verbose:class");
            command.addAll(List.of(
                    ReplayMain.class.getName(),
                    directory.toString(),
                    variant.name(),
                    Integer.toString(Salt.signature())));
            Path answer = directory.resolve(ReplayMain.ANSWER);
            Files.deleteIfExists(answer);
            for (int start = 0; start < MAX_STARTS; start++) {
                runOnce(command, answer);
                if (Files.exists(answer)) return Job.readAnswer(answer);
                if (!Files.deleteIfExists(directory.resolve(ReplayMain.WRONG_SALT)))
                    throw failure("ended with no answer");
            }
            throw failure("never iterated Set.of in another order than this one, in " + MAX_STARTS + " starts");
        }

        private void runOnce(List<String> command, Path answer) throws IOException, InterruptedException {
            ProcessBuilder builder = new ProcessBuilder(command)
                    .redirectOutput(directory.resolve(OUTPUT).toFile())
                    .redirectError(directory.resolve(ERRORS).toFile());
            // They could bring a debugger or a second collector. What is needed of them is on the command line.
            builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
            long deadline = System.nanoTime() + patience.toNanos();
            Process process = builder.start();
            try {
                // A thread that the machine has left running may keep the JVM alive after its answer.
                while (!process.waitFor(10, TimeUnit.MILLISECONDS) && !Files.exists(answer)) {
                    if (System.nanoTime() - deadline > 0) throw failure("took over " + patience.toSeconds() + " s");
                }
            } finally {
                process.destroyForcibly().onExit().join();
            }
        }

        private IllegalStateException failure(String what) throws IOException {
            String output = read(ERRORS).isBlank() ? read(OUTPUT) : read(ERRORS);
            String shown =
                    output.lines().filter(line -> !line.contains(" source: ")).collect(Collectors.joining("\n"));
            return new IllegalStateException(
                    "the JVM that was to replay the commands " + what + ". The factory must work"
                            + " there without the test's set-up; if it cannot, call inThisJvmOnly(). The JVM printed:\n"
                            + shown.substring(0, Math.min(shown.length(), MAX_SHOWN_OUTPUT)));
        }

        private String read(String file) throws IOException {
            return new String(Files.readAllBytes(directory.resolve(file)), StandardCharsets.UTF_8);
        }
    }
}
