package io.hedgerow.cli.process;

import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Protocol;
import io.hedgerow.server.dev.Links;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Three real {@code serve} processes, each of which always gets the same flags. Their peer links pass through relays. */
public final class ServeCluster implements AutoCloseable {
    public static final List<String> MEMBERS = List.of("a", "b", "c");
    public static final Duration PATIENCE = Duration.ofSeconds(90);

    private static final Duration CUT = Duration.ofDays(1);

    private final Path dir;
    private final Protocol protocol;
    private final List<String> furtherFlags;
    private final Links links;
    private final Map<String, Integer> adminPorts = new TreeMap<>();
    private final Map<String, Integer> clientPorts = new TreeMap<>();
    private final Map<String, Program> processes = new TreeMap<>();

    /** Describes the cluster. Nothing runs until {@link #start}. */
    public ServeCluster(Path dir, Protocol protocol, String... furtherFlags) throws IOException {
        this.dir = dir;
        this.protocol = protocol;
        this.furtherFlags = List.of(furtherFlags);
        MEMBERS.forEach(name -> adminPorts.put(name, FreePorts.next()));
        MEMBERS.forEach(name -> clientPorts.put(name, FreePorts.next()));
        links = new Links(MEMBERS.stream().collect(Collectors.toMap(name -> name, name -> FreePorts.next())));
    }

    public static List<String> allBut(String member) {
        return MEMBERS.stream().filter(name -> !name.equals(member)).toList();
    }

    /** Starts members, and waits until each answers a linearizable read. */
    public void start(List<String> names) {
        names.forEach(this::launch);
        names.forEach(this::awaitServing);
    }

    /** Starts a member without waiting for anything. */
    public Program launch(String name, String... thisTimeOnly) {
        List<String> arguments = new ArrayList<>(List.of(
                "serve",
                "--name=" + name,
                "--data-dir=" + dataDir(name),
                "--protocol=" + protocol,
                "--initial-cluster=" + links.initialCluster(name),
                "--listen-peer-urls=" + links.listenUrl(name),
                "--listen-client-urls=" + url(name),
                "--listen-admin-addr=" + adminAddress(name)));
        arguments.addAll(furtherFlags);
        arguments.addAll(List.of(thisTimeOnly));
        Program process = Jar.start(dir, arguments.toArray(String[]::new));
        processes.put(name, process);
        return process;
    }

    public void awaitServing(String name) {
        try {
            await().atMost(PATIENCE)
                    .ignoreExceptions()
                    .failFast(() -> !process(name).isAlive())
                    .until(() -> client(name).get("?") != null);
        } catch (RuntimeException failure) {
            throw new AssertionError(name + " does not serve.\n" + this, failure);
        }
    }

    /** Sends SIGKILL to all of these at once, and waits until they are gone. */
    public void kill(List<String> names) {
        names.forEach(name -> process(name).kill());
        names.forEach(name -> process(name).awaitExit());
    }

    /** Asks a member to stop in good order, and waits until it has. */
    public void stop(String name) {
        process(name).signal("TERM");
        process(name).awaitExit();
    }

    public void freeze(String name) {
        process(name).signal("STOP");
    }

    public void thaw(String name) {
        process(name).signal("CONT");
    }

    /** Silences a link in both directions. Its connections stay open. */
    public void cut(String one, String other) {
        delay(one, other, CUT);
    }

    public void delay(String one, String other, Duration oneWay) {
        links.delay(one, other, oneWay);
    }

    public void heal() {
        MEMBERS.forEach(one -> allBut(one).forEach(other -> delay(one, other, Duration.ZERO)));
    }

    public Client client(String name) {
        return new Client(clientPorts.get(name));
    }

    public String url(String name) {
        return "http://127.0.0.1:" + clientPorts.get(name);
    }

    public String adminAddress(String name) {
        return "127.0.0.1:" + adminPorts.get(name);
    }

    public Path dataDir(String name) {
        return dir.resolve(name);
    }

    public Program process(String name) {
        return processes.get(name);
    }

    @Override
    public void close() throws IOException {
        processes.values().forEach(Program::close);
        links.close();
    }

    /** The members' logs. */
    @Override
    public String toString() {
        return processes.values().stream().map(Program::toString).collect(Collectors.joining("\n"));
    }
}
