package io.hedgerow.sim.internal.kit.jvm;

import io.hedgerow.sim.internal.kit.Cause;
import io.hedgerow.sim.internal.kit.Facts;
import io.hedgerow.sim.internal.kit.Finding;
import io.hedgerow.sim.internal.kit.Probe;
import io.hedgerow.sim.internal.kit.Step;
import io.hedgerow.sim.internal.kit.Trace;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What another JVM is asked to replay, and the files that carry the question and the answer. Both sides run the same
 * code, so the files have no version.
 *
 * @param properties system properties, which a build tool may have set for the machine
 */
record Job(Recipe factory, @Nullable Recipe view, Map<String, String> properties, List<Trace> traces) {
    void write(Path file) throws IOException {
        try (DataOutputStream out = output(file)) {
            writeStrings(out, factory.names());
            writeStrings(out, view == null ? List.of() : view.names());
            writeMap(out, properties);
            out.writeInt(traces.size());
            for (Trace trace : traces) {
                out.writeLong(trace.seed());
                writeBytes(out, trace.halfway());
                out.writeInt(trace.entries().size());
                for (Trace.Entry entry : trace.entries()) writeEntry(out, entry);
            }
        }
    }

    static Job read(Path file) throws IOException {
        try (DataInputStream in = input(file)) {
            Recipe factory = new Recipe(readStrings(in));
            List<String> view = readStrings(in);
            Map<String, String> properties = readMap(in);
            List<Trace> traces = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                long seed = in.readLong();
                byte[] halfway = readBytes(in);
                List<Trace.Entry> entries = new ArrayList<>();
                for (int count = in.readInt(); count > 0; count--) entries.add(readEntry(in));
                traces.add(new Trace(seed, entries, halfway));
            }
            return new Job(factory, view.isEmpty() ? null : new Recipe(view), properties, traces);
        }
    }

    /** The file appears only when it is whole. */
    static void writeAnswer(Path file, Optional<Finding> answer) throws IOException {
        Path partial = file.resolveSibling("partial");
        try (DataOutputStream out = output(partial)) {
            out.writeBoolean(answer.isPresent());
            if (answer.isPresent()) {
                Finding finding = answer.get();
                out.writeLong(finding.seed());
                writeStep(out, finding.step());
                writeString(out, finding.what() + framesOf(finding.thrown()));
            }
        }
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    }

    static Optional<Finding> readAnswer(Path file) throws IOException {
        try (DataInputStream in = input(file)) {
            if (!in.readBoolean()) return Optional.empty();
            return Optional.of(new Finding(in.readLong(), readStep(in), readString(in), Cause.ITERATION_ORDER, null));
        }
    }

    private static String framesOf(@Nullable Throwable thrown) {
        if (thrown == null) return "";
        return Stream.of(thrown.getStackTrace())
                .limit(8)
                .map(frame -> "\n    at " + frame)
                .collect(Collectors.joining("", ", in another JVM", ""));
    }

    private static void writeEntry(DataOutputStream out, Trace.Entry entry) throws IOException {
        writeStep(out, entry.step());
        out.writeInt(entry.probes().size());
        for (Probe probe : entry.probes()) {
            writeString(out, probe.label());
            writeBytes(out, probe.query());
        }
        writeMap(out, entry.expected().values());
    }

    private static Trace.Entry readEntry(DataInputStream in) throws IOException {
        Step step = readStep(in);
        List<Probe> probes = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) probes.add(new Probe(readString(in), readBytes(in)));
        return new Trace.Entry(step, probes, new Facts(readMap(in)));
    }

    private static void writeStep(DataOutputStream out, Step step) throws IOException {
        out.writeLong(step.position());
        Instant time = step.time();
        out.writeLong(time.getEpochSecond());
        out.writeInt(time.getNano());
        out.writeInt(step.version());
        writeBytes(out, step.command());
    }

    private static Step readStep(DataInputStream in) throws IOException {
        return new Step(in.readLong(), Instant.ofEpochSecond(in.readLong(), in.readInt()), in.readInt(), readBytes(in));
    }

    private static void writeMap(DataOutputStream out, Map<String, String> map) throws IOException {
        writeStrings(out, List.copyOf(map.keySet()));
        for (String value : map.values()) writeString(out, value);
    }

    private static Map<String, String> readMap(DataInputStream in) throws IOException {
        Map<String, String> map = new LinkedHashMap<>();
        for (String key : readStrings(in)) map.put(key, readString(in));
        return map;
    }

    private static void writeStrings(DataOutputStream out, List<String> strings) throws IOException {
        out.writeInt(strings.size());
        for (String string : strings) writeString(out, string);
    }

    private static List<String> readStrings(DataInputStream in) throws IOException {
        List<String> strings = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) strings.add(readString(in));
        return strings;
    }

    private static void writeString(DataOutputStream out, String string) throws IOException {
        writeBytes(out, string.getBytes(StandardCharsets.UTF_8));
    }

    private static String readString(DataInputStream in) throws IOException {
        return new String(readBytes(in), StandardCharsets.UTF_8);
    }

    private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    private static byte[] readBytes(DataInputStream in) throws IOException {
        return in.readNBytes(in.readInt());
    }

    private static DataOutputStream output(Path file) throws IOException {
        return new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
    }

    private static DataInputStream input(Path file) throws IOException {
        return new DataInputStream(new BufferedInputStream(Files.newInputStream(file)));
    }
}
