package io.hedgerow.lab.limits;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** A member in a JVM of its own, whose heap is limited. Running out of it ends the member, and the measurement. */
final class MemberProcess implements AutoCloseable {
    private final String name;
    private final Path directory;
    private final ProcessBuilder launcher;
    private Process process;

    MemberProcess(String name, Path directory, Map<String, String> founders, State state, int heapMib)
            throws IOException {
        this.name = name;
        this.directory = Files.createDirectories(directory);
        launcher = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx" + heapMib + "m",
                        "-XX:+UseSerialGC",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                        "-cp",
                        System.getProperty("java.class.path"),
                        MemberMain.class.getName(),
                        name,
                        directory.toString(),
                        state.name())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        founders.forEach((founder, address) -> launcher.command().add(founder + "=" + address));
        process = launcher.start();
    }

    long[] ask(Request request, long... arguments) throws IOException {
        send(request, arguments);
        return receive();
    }

    /** Asks without waiting. A child that has died is noticed by {@link #receive}, which can say why. */
    void send(Request request, long... arguments) {
        PrintStream toChild = new PrintStream(process.getOutputStream(), true, StandardCharsets.UTF_8);
        toChild.println(MemberMain.line(request.name(), arguments));
    }

    long[] receive() throws IOException {
        BufferedReader fromChild = process.inputReader(StandardCharsets.UTF_8);
        String lastWords = "it gave no reason";
        for (String line = fromChild.readLine(); line != null; line = fromChild.readLine()) {
            if (line.startsWith(MemberMain.ANSWER)) return MemberMain.numbersOf(line);
            lastWords = line;
        }
        throw new IOException("member " + name + " ended: " + lastWords);
    }

    /** Whether {@link #receive} would return or throw at once. */
    boolean hasAnswered() throws IOException {
        return !process.isAlive() || process.inputReader(StandardCharsets.UTF_8).ready();
    }

    /** Writes in spells until at least this many bytes are acknowledged, and returns how many are. */
    long fill(long bytes, int outstanding, int commandBytes, int spellMillis) throws IOException {
        long filled = 0;
        while (filled < bytes) {
            WriteSummary spell = WriteSummary.of(ask(Request.WRITE, outstanding, commandBytes, spellMillis));
            if (spell.acknowledged() == 0) throw new IllegalStateException("writes stopped at " + filled + " bytes");
            filled += spell.acknowledged() * commandBytes;
        }
        return filled;
    }

    Usage usage() throws IOException {
        return Usage.of(ask(Request.USAGE));
    }

    long diskBytes() {
        return sizeOf(directory.toFile());
    }

    /** Files come and go meanwhile, and this API takes a missing one as empty. */
    private static long sizeOf(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.length()
                : Stream.of(children).mapToLong(MemberProcess::sizeOf).sum();
    }

    /** Starts the member again on its data, after {@link #close}. */
    void restart() throws IOException {
        process = launcher.start();
    }

    /** Kills the process, with no chance to tidy up. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
