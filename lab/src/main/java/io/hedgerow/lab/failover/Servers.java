package io.hedgerow.lab.failover;

import io.hedgerow.lab.local.Loopback;
import io.hedgerow.lab.local.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A cluster of processes with default settings, whose members are numbered from 0. */
final class Servers implements AutoCloseable {
    private static final Duration STARTUP = Duration.ofSeconds(60);
    private static final long POLL_MILLIS = 100;

    private final Workspace workspace;
    private final List<Integer> peerPorts;
    private final List<Endpoint> endpoints;
    private final Network network;
    private final List<Process> processes = new ArrayList<>();
    private final List<String> ids = new ArrayList<>();

    private Servers(Workspace workspace, int members) throws IOException {
        this.workspace = workspace;
        List<Integer> ports = Loopback.freePorts(2 * members);
        peerPorts = ports.subList(0, members);
        endpoints = ports.stream().skip(members).map(Endpoint::new).toList();
        network = workspace.own(new Network(peerPorts));
    }

    /** Starts a member with each command, and waits until all take writes. */
    static Servers start(List<List<String>> commands, Path tempParent) throws IOException, InterruptedException {
        Workspace workspace = Workspace.under(tempParent);
        try {
            Servers servers = new Servers(workspace, commands.size());
            for (List<String> command : commands) servers.launch(command);
            for (int member : servers.members()) servers.awaitServing(member);
            return servers;
        } catch (IOException | InterruptedException | RuntimeException failure) {
            workspace.close();
            throw failure;
        }
    }

    private void launch(List<String> program) throws IOException {
        int member = processes.size();
        String clients = Endpoint.url(endpoint(member).port());
        List<String> command = new ArrayList<>(program);
        command.addAll(List.of(
                "--name=m" + member,
                "--data-dir=" + workspace.directory().resolve("m" + member),
                "--initial-cluster="
                        + members().stream()
                                .map(other -> "m" + other + "=" + advertised(other))
                                .collect(Collectors.joining(",")),
                "--listen-peer-urls=" + Endpoint.url(peerPorts.get(member)),
                "--initial-advertise-peer-urls=" + advertised(member),
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log(member).toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("ETCD_"));
        Process process = builder.start();
        processes.add(process);
        workspace.own(() -> end(process));
    }

    private String advertised(int member) {
        return Endpoint.url(network.portOf(member));
    }

    private Path log(int member) {
        return workspace.directory().resolve("m" + member + ".log");
    }

    private void awaitServing(int member) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + STARTUP.toNanos();
        while (!endpoint(member)
                .put(0)
                .handle((reply, failure) -> failure == null)
                .join()) {
            if (!processes.get(member).isAlive() || System.nanoTime() > deadline) {
                throw new IOException("a member did not start. It said:\n" + Files.readString(log(member)));
            }
            Thread.sleep(POLL_MILLIS);
        }
        ids.add(endpoint(member).status().join().self());
    }

    List<Integer> members() {
        return IntStream.range(0, endpoints.size()).boxed().toList();
    }

    List<Integer> allBut(int member) {
        return members().stream().filter(other -> other != member).toList();
    }

    Endpoint endpoint(int member) {
        return endpoints.get(member);
    }

    Network network() {
        return network;
    }

    /** The member that most name as leader in their Status. */
    int leader() {
        List<CompletableFuture<Endpoint.Status>> asked =
                endpoints.stream().map(Endpoint::status).toList();
        List<String> named =
                asked.stream().map(status -> status.join().leader()).toList();
        return ids.indexOf(Collections.max(ids, Comparator.comparing(id -> Collections.frequency(named, id))));
    }

    void moveLeaderTo(int member) {
        int leader = leader();
        if (leader != member) endpoint(leader).moveLeaderTo(ids.get(member)).join();
    }

    void kill(int member) {
        processes.get(member).destroyForcibly();
    }

    void freeze(int member) throws IOException, InterruptedException {
        Process kill = new ProcessBuilder(
                        "sh", "-c", "kill -STOP " + processes.get(member).pid())
                .start();
        if (kill.waitFor() != 0) throw new IOException("could not freeze a member");
    }

    private static void end(Process process) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        workspace.close();
    }
}
