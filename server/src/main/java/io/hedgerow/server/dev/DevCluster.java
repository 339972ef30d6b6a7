package io.hedgerow.server.dev;

import io.hedgerow.server.Page;
import io.hedgerow.server.Server;
import io.hedgerow.server.config.ConfigException;
import io.hedgerow.server.config.Flag;
import io.hedgerow.server.config.ServerConfig;
import io.hedgerow.server.config.Settings;
import io.hedgerow.server.config.Url;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Three servers on loopback, with real sockets and real syncs. Its methods may block, and any thread may call them. */
public final class DevCluster implements AutoCloseable {
    public static final List<String> MEMBERS = List.of("a", "b", "c");

    /** What a slowed member adds to every message, in each direction. */
    static final Duration SLOWNESS = Duration.ofMillis(150);

    private static final int PORTS = 3 * MEMBERS.size();

    /** How a member has been treated. */
    public enum Condition {
        RUNNING,
        SLOW,
        KILLED
    }

    private final List<Integer> ports;
    private final Links links;
    private final Map<String, Server> servers = new ConcurrentHashMap<>();
    private final Set<String> slow = ConcurrentHashMap.newKeySet();

    private DevCluster(int firstPort) throws IOException {
        List<ServerSocket> reserved = new ArrayList<>();
        try {
            // Held until the relays have their own, which could otherwise be the same.
            for (int index = 0; firstPort == 0 && index < PORTS; index++)
                reserved.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
            ports = firstPort == 0
                    ? reserved.stream().map(ServerSocket::getLocalPort).toList()
                    : IntStream.range(firstPort, firstPort + PORTS).boxed().toList();
            links = new Links(MEMBERS.stream()
                    .collect(Collectors.toMap(name -> name, name -> ports.get(2 * MEMBERS.indexOf(name) + 1))));
        } finally {
            for (ServerSocket socket : reserved) socket.close();
        }
    }

    /**
     * Starts the members, or starts them again with the data that they left.
     *
     * @param firstPort the first of nine: each member takes one for clients and the next for peers, and the last three
     *     are for administration. With 0, any free ones.
     * @param shared settings for every member
     */
    public static DevCluster start(Path dataDir, int firstPort, Map<Flag, String> shared) throws IOException {
        if (firstPort < 0 || firstPort > 0x10000 - PORTS)
            throw new ConfigException("the port must be from 0 to " + (0x10000 - PORTS) + ", not " + firstPort);
        DevCluster cluster = new DevCluster(firstPort);
        try {
            Map<String, Page> pages = new DevPages(cluster).pages();
            for (String name : MEMBERS)
                cluster.servers.put(name, Server.start(cluster.configure(name, dataDir, shared), pages));
            return cluster;
        } catch (Throwable failure) {
            cluster.close();
            throw failure;
        }
    }

    private ServerConfig configure(String name, Path dataDir, Map<Flag, String> shared) {
        Map<String, String> flags = new HashMap<>();
        shared.forEach((flag, value) -> flags.put(flag.key(), value));
        flags.put(Flag.NAME.key(), name);
        flags.put(Flag.DATA_DIR.key(), dataDir.resolve(name).toString());
        flags.put(Flag.INITIAL_CLUSTER.key(), links.initialCluster(name));
        flags.put(Flag.LISTEN_PEER_URLS.key(), links.listenUrl(name).toString());
        flags.put(Flag.LISTEN_CLIENT_URLS.key(), clientUrl(name).toString());
        flags.put(Flag.LISTEN_ADMIN_ADDR.key(), adminAddress(name));
        return ServerConfig.read(
                Settings.of(flags, Map.of()), Runtime.getRuntime().maxMemory() / MEMBERS.size());
    }

    public Url clientUrl(String member) {
        return Url.loopback(ports.get(2 * MEMBERS.indexOf(member)));
    }

    public String adminAddress(String member) {
        return Url.loopback(ports.get(2 * MEMBERS.size() + MEMBERS.indexOf(member)))
                .address();
    }

    public Server server(String member) {
        Server server = servers.get(member);
        if (server == null) throw new IllegalArgumentException("there is no member '" + member + "'");
        return server;
    }

    /** Completes when all three take writes. */
    public CompletableFuture<?> ready() {
        return CompletableFuture.allOf(
                servers.values().stream().map(Server::ready).toArray(CompletableFuture<?>[]::new));
    }

    /** Completes after {@link #close}, or with the cause if a member cannot go on. */
    public CompletableFuture<?> stopped() {
        return CompletableFuture.anyOf(
                servers.values().stream().map(Server::stopped).toArray(CompletableFuture<?>[]::new));
    }

    public Condition condition(String member) {
        Server server = servers.get(member);
        if (server == null || !server.isNodeRunning()) return Condition.KILLED;
        return slow.contains(member) ? Condition.SLOW : Condition.RUNNING;
    }

    public void kill(String member) {
        server(member).stopNode();
    }

    public synchronized void slow(String member) {
        slow.add(member);
        applyDelays();
    }

    /** Undoes {@link #kill} and {@link #slow}. */
    public synchronized void revive(String member) throws IOException {
        slow.remove(member);
        applyDelays();
        server(member).startNode();
    }

    private void applyDelays() {
        for (String one : MEMBERS) {
            for (String other : MEMBERS.subList(0, MEMBERS.indexOf(one))) {
                links.delay(one, other, slow.contains(one) || slow.contains(other) ? SLOWNESS : Duration.ZERO);
            }
        }
    }

    @Override
    public void close() throws IOException {
        servers.values().forEach(Server::close);
        links.close();
    }
}
