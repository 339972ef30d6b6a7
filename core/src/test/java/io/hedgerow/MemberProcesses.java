package io.hedgerow;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Three members, each a {@link MemberProgram} in a JVM of its own. */
final class MemberProcesses implements AutoCloseable {
    static final List<String> NAMES = List.of("a", "b", "c");
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Path root;
    private final List<String> founders = new ArrayList<>();
    private final Map<String, Process> processes = new TreeMap<>();
    private final Map<String, Integer> answersRead = new TreeMap<>();

    MemberProcesses(Path root) throws IOException {
        this.root = root;
        for (String name : NAMES) founders.add(name + "=" + LocalCluster.freeAddress());
    }

    /** Starts a member, after killing it if it runs. */
    void start(String name, String... options) throws IOException {
        kill(name);
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx96m"));
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), MemberProgram.class.getName()));
        command.addAll(List.of(name, root.resolve(name).toString()));
        command.addAll(founders);
        answersRead.put(name, 0);
        processes.put(
                name,
                new ProcessBuilder(command)
                        .redirectOutput(root.resolve(name + ".out").toFile())
                        .redirectError(root.resolve(name + ".err").toFile())
                        .start());
    }

    String ask(String name, String line) throws IOException {
        requireAlive(name);
        OutputStream in = processes.get(name).getOutputStream();
        in.write((line + "\n").getBytes(StandardCharsets.UTF_8));
        in.flush();
        return nextAnswer(name);
    }

    String nextAnswer(String name) {
        int index = answersRead.merge(name, 1, Integer::sum) - 1;
        return await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .failFast(() -> requireAlive(name))
                .until(() -> answers(name), all -> all.size() > index)
                .get(index);
    }

    /** Asks until the answer begins this way, and returns it. */
    String awaitAnswer(String name, String line, String beginning) {
        return await().atMost(PATIENCE).until(() -> ask(name, line), answer -> answer.startsWith(beginning));
    }

    @Override
    public void close() {
        NAMES.forEach(this::kill);
    }

    private void requireAlive(String name) throws IOException {
        if (!processes.get(name).isAlive()) throw new AssertionError(Files.readString(root.resolve(name + ".err")));
    }

    private List<String> answers(String name) throws IOException {
        String printed = Files.readString(root.resolve(name + ".out"));
        return printed.substring(0, printed.lastIndexOf('\n') + 1)
                .lines()
                .filter(line -> line.startsWith(MemberProgram.ANSWER))
                .map(line -> line.substring(MemberProgram.ANSWER.length()))
                .toList();
    }

    private void kill(String name) {
        Process process = processes.remove(name);
        if (process != null) process.destroyForcibly().onExit().join();
    }
}
