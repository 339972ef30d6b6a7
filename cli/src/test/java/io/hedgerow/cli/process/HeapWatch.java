package io.hedgerow.cli.process;

import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Follows one member's live heap. The index of its log grows until that is first trimmed; after that nothing may. */
public final class HeapWatch {
    private static final String FIRST_SEGMENT = "log-%019d-".formatted(1);

    private final Path scratch;
    private final Path dataDir;
    private final long pid;
    private final List<Long> sinceTrimming = new ArrayList<>();

    public HeapWatch(Path scratch, ServeCluster cluster, String member) {
        this.scratch = scratch;
        dataDir = cluster.dataDir(member);
        pid = cluster.process(member).pid();
    }

    /** The bytes that a full collection leaves. */
    public long sample() throws IOException {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String histogram = Program.start(scratch, List.of(jcmd, Long.toString(pid), "GC.class_histogram"))
                .awaitSuccess()
                .strip();
        long bytes = Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
        if (hasTrimmed()) sinceTrimming.add(bytes);
        return bytes;
    }

    public List<Long> sinceTrimming() {
        return List.copyOf(sinceTrimming);
    }

    /** From the first third of those samples to the last. Medians pass over buffers that happen to be in use. */
    public long growthSinceTrimming() {
        int count = sinceTrimming.size();
        return median(sinceTrimming.subList(count - count / 3, count)) - median(sinceTrimming.subList(0, count / 3));
    }

    private boolean hasTrimmed() throws IOException {
        try (Stream<Path> files = Files.list(dataDir)) {
            return files.noneMatch(file -> file.getFileName().toString().startsWith(FIRST_SEGMENT));
        }
    }

    private static long median(List<Long> samples) {
        return samples.stream().sorted().toList().get(samples.size() / 2);
    }
}
