package io.hedgerow.server.dev;

import io.hedgerow.server.config.Url;
import io.hedgerow.server.http.Loops;
import io.netty.channel.EventLoopGroup;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * A {@link Relay} for each ordered pair of members on this machine, so that any link can be slowed on its own.
 *
 * <p>Members also try the addresses that the others advertise, which would take them around the relays. So each
 * advertises a dead end: a port that is held, but not listened on.
 */
public final class Links implements AutoCloseable {
    private final EventLoopGroup loops = Loops.start("hedgerow-links", 1);
    private final Map<String, Integer> peerPorts;
    private final Map<List<String>, Relay> relays = new HashMap<>();
    private final Map<Set<String>, Long> delayNanos = new ConcurrentHashMap<>();
    private final Map<String, Socket> deadEnds = new HashMap<>();

    /** Opens relays to the ports on which the named members listen for their peers. */
    public Links(Map<String, Integer> peerPorts) throws IOException {
        this.peerPorts = new TreeMap<>(peerPorts);
        try {
            for (String from : peerPorts.keySet()) {
                Socket deadEnd = new Socket();
                deadEnds.put(from, deadEnd);
                deadEnd.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                for (Map.Entry<String, Integer> to : peerPorts.entrySet()) {
                    if (from.equals(to.getKey())) continue;
                    Set<String> pair = Set.of(from, to.getKey());
                    Relay.Delay delay = fromDialler -> delayNanos.getOrDefault(pair, 0L);
                    relays.put(List.of(from, to.getKey()), new Relay(loops, to.getValue(), () -> delay));
                }
            }
        } catch (Throwable failure) {
            close();
            throw failure;
        }
    }

    /** A member's {@code --listen-peer-urls}. */
    public Url listenUrl(String member) {
        return Url.loopback(Objects.requireNonNull(peerPorts.get(member), member));
    }

    /** A member's {@code --initial-cluster}. */
    public String initialCluster(String member) {
        int own = Objects.requireNonNull(deadEnds.get(member), member).getLocalPort();
        return peerPorts.keySet().stream()
                .map(to -> to + "="
                        + Url.loopback(
                                to.equals(member) ? own : relay(member, to).port()))
                .collect(Collectors.joining(","));
    }

    /** Delays everything between two members, whichever of them dialled. */
    public void delay(String one, String other, Duration oneWay) {
        delayNanos.put(Set.of(one, other), oneWay.toNanos());
    }

    private Relay relay(String from, String to) {
        return Objects.requireNonNull(relays.get(List.of(from, to)), to);
    }

    @Override
    public void close() throws IOException {
        Loops.stop(loops);
        for (Socket deadEnd : deadEnds.values()) deadEnd.close();
    }
}
