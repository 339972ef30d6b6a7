package io.hedgerow.peers;

import io.hedgerow.lab.local.Loopback;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A server's process, which can be killed and launched again, and a client of it. */
final class StoreMember implements AutoCloseable {
    private static final int LOG_TAIL_CHARACTERS = 3000;

    /** Resident memory in KiB: now, the part of that which no file backs, and at its highest since the launch. */
    record Memory(long resident, long anonymous, long peak) {}

    private final String name;
    private final ProcessBuilder launcher;
    private final Path log;
    private final EtcdClient client;
    private @Nullable Process process;

    StoreMember(String name, ProcessBuilder launcher, Path log, int clientPort) {
        this.name = name;
        this.log = log;
        this.launcher =
                launcher.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        client = new EtcdClient(Loopback.HOST + ":" + clientPort);
    }

    EtcdClient client() {
        return client;
    }

    void launch() throws IOException {
        process = launcher.start();
    }

    void kill() {
        if (process != null) process.destroyForcibly().onExit().join();
        process = null;
    }

    /** Throws if it has ended without being killed. */
    void checkAlive() throws IOException {
        if (process != null && !process.isAlive()) {
            throw new IOException(name + " ended with status " + process.exitValue() + ". " + lastWords());
        }
    }

    String lastWords() throws IOException {
        String said = Files.exists(log) ? new String(Files.readAllBytes(log), StandardCharsets.UTF_8) : "";
        return name + " said:\n" + said.substring(Math.max(0, said.length() - LOG_TAIL_CHARACTERS));
    }

    Memory memory() throws IOException {
        checkAlive();
        if (process == null) throw new IllegalStateException(name + " is not running");
        List<String> status = Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status"));
        return new Memory(kib(status, "VmRSS:"), kib(status, "RssAnon:"), kib(status, "VmHWM:"));
    }

    private static long kib(List<String> status, String field) {
        String line = status.stream()
                .filter(each -> each.startsWith(field))
                .findFirst()
                .orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", ""));
    }

    @Override
    public void close() {
        client.close();
        kill();
    }
}
