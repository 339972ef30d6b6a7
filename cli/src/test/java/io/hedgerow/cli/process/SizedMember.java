package io.hedgerow.cli.process;

import static org.awaitility.Awaitility.await;

import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A real {@code serve} process that is given its heap anew at each start. */
public final class SizedMember implements AutoCloseable {
    public final int port = FreePorts.next();
    public final Client client = new Client(port, ServeCluster.PATIENCE);

    private final Path dir;
    private final String name;
    private final int peerPort = FreePorts.next();
    private final int adminPort = FreePorts.next();
    private List<SizedMember> founders = List.of(this);
    private Program process;

    public SizedMember(Path dir, String name) {
        this.dir = dir;
        this.name = name;
    }

    /** Makes them the founders of one cluster. */
    public static void found(SizedMember... members) {
        for (SizedMember member : members) member.founders = List.of(members);
    }

    /** Starts it without waiting. Options that begin with two dashes go to the server, and the others to the JVM. */
    public SizedMember launch(String... options) {
        List<String> jvm = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-Xms32m"));
        List<String> flags = new ArrayList<>(List.of(
                "serve",
                "--name=" + name,
                "--data-dir=" + dir.resolve(name),
                "--initial-cluster="
                        + founders.stream()
                                .map(member -> member.name + "=http://127.0.0.1:" + member.peerPort)
                                .collect(Collectors.joining(",")),
                "--listen-peer-urls=http://127.0.0.1:" + peerPort,
                "--listen-client-urls=" + url(),
                "--listen-admin-addr=" + adminAddress()));
        for (String option : options) (option.startsWith("--") ? flags : jvm).add(option);
        process = Jar.start(dir, jvm, flags);
        return this;
    }

    public SizedMember awaitServing() {
        try {
            await().atMost(ServeCluster.PATIENCE)
                    .ignoreExceptions()
                    .failFast(() -> !process.isAlive())
                    .until(() -> page("/readyz").startsWith("200"));
            return this;
        } catch (RuntimeException failure) {
            throw new AssertionError(name + " does not serve.\n" + this, failure);
        }
    }

    /** The response's status, a space, and its body. */
    public String page(String path) throws IOException {
        HttpURLConnection connection = connect(path);
        int status = connection.getResponseCode();
        try (InputStream body = status == 200 ? connection.getInputStream() : connection.getErrorStream()) {
            return status + " " + new String(body.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    /** Calls the gateway, and gives the response as it arrives. */
    public InputStream stream(String path, String json) throws IOException {
        HttpURLConnection connection = connect(path);
        connection.setDoOutput(true);
        connection.getOutputStream().write(json.getBytes(StandardCharsets.UTF_8));
        return connection.getInputStream();
    }

    private HttpURLConnection connect(String path) throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) URI.create(url() + path).toURL().openConnection();
        connection.setReadTimeout((int) ServeCluster.PATIENCE.toMillis());
        return connection;
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    public String adminAddress() {
        return "127.0.0.1:" + adminPort;
    }

    public Program process() {
        return process;
    }

    /** Kills it, if it runs. It can be launched again. */
    @Override
    public void close() {
        if (process != null) process.close();
    }

    @Override
    public String toString() {
        return String.valueOf(process);
    }
}
