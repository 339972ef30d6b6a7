package io.hedgerow.internal.client.tunnel;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.shared.Topic;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A transport whose addresses are members' names, and whose streams run over the links between members. There is at most
 * one from each member to each, itself included. It belongs to the node's loop.
 */
public final class Tunnels implements Transport, Mesh.Listener {
    private static final long MOST_TUNNELS_IN_A_RUN = 1L << 32;

    /** A frame is one of these, the tunnel's id, and for data what {@link Tunnel} adds. */
    private enum Kind {
        DATA_FROM_CALLER,
        DATA_FROM_CALLED,
        CLOSED_BY_CALLER,
        CLOSED_BY_CALLED;

        static final List<Kind> ALL = List.of(values());
    }

    private final Mesh mesh;
    private final Loop loop;
    private final LongSupplier random;
    private final Map<Long, Tunnel> outgoing = new HashMap<>();
    private final Map<Long, Tunnel> incoming = new HashMap<>();

    /** By member. A first frame that comes late must not open its tunnel again, and have its calls made twice. */
    private final Map<Long, Long> lastAccepted = new HashMap<>();

    private @Nullable Function<Connection, Receiver> onAccepted;
    private long lastId;

    public Tunnels(Mesh mesh, Loop loop, LongSupplier random) {
        this.mesh = mesh;
        this.loop = loop;
        this.random = random;
    }

    @Override
    public void listen(String address, Function<Connection, Receiver> accept) {
        onAccepted = accept;
    }

    @Override
    public void connect(String name, Function<Connection, Receiver> onOpened, Consumer<IOException> onFailed) {
        loop.execute(() -> {
            long member = mesh.peers().named(name);
            if (member == Host.NOBODY) {
                onFailed.accept(new IOException("it is no member"));
                return;
            }
            // Ids begin anywhere, so that nothing meant for an earlier run of this member is taken for an answer.
            if (lastId == 0) lastId = random.getAsLong();
            open(member, ++lastId, true).open(onOpened);
        });
    }

    @Override
    public void receive(long from, Decoder in) {
        Kind kind = in.choice(Kind.ALL);
        long id = in.i64();
        boolean calling = kind == Kind.DATA_FROM_CALLED || kind == Kind.CLOSED_BY_CALLED;
        Tunnel tunnel = (calling ? outgoing : incoming).get(from);
        if (tunnel != null && tunnel.id != id) tunnel = null;
        if (kind == Kind.CLOSED_BY_CALLER || kind == Kind.CLOSED_BY_CALLED) {
            if (tunnel != null) tunnel.end("it hung up");
            return;
        }
        long offset = in.varint();
        if (tunnel == null && !calling && offset == 0) tunnel = accept(from, id);
        if (tunnel != null) tunnel.receive(offset, in);
        else hangUp(from, id, calling);
    }

    @Override
    public void reachabilityChanged(long member) {
        for (Map<Long, Tunnel> tunnels : List.of(outgoing, incoming)) {
            Tunnel tunnel = tunnels.get(member);
            if (tunnel == null) continue;
            if (mesh.peers().reachable(member)) tunnel.linkChanged();
            else tunnel.end("the link to it is lost");
        }
    }

    /** The tunnels end with the links. */
    @Override
    public void close() {
        onAccepted = null;
    }

    private @Nullable Tunnel accept(long member, long id) {
        Function<Connection, Receiver> accept = onAccepted;
        Long last = lastAccepted.get(member);
        if (accept == null || (last != null && Long.compareUnsigned(last - id, MOST_TUNNELS_IN_A_RUN) < 0)) return null;
        lastAccepted.put(member, id);
        Tunnel tunnel = open(member, id, false);
        tunnel.open(accept);
        return tunnel;
    }

    private Tunnel open(long member, long id, boolean calling) {
        Map<Long, Tunnel> tunnels = calling ? outgoing : incoming;
        Tunnel former = tunnels.get(member);
        if (former != null) former.end("a new connection has replaced it");
        Kind data = calling ? Kind.DATA_FROM_CALLER : Kind.DATA_FROM_CALLED;
        Tunnel tunnel = new Tunnel(id, "'" + mesh.peers().nameOf(member) + "'", loop, new Tunnel.Outlet() {
            @Override
            public boolean send(Consumer<Encoder> fields) {
                return sendFrame(member, data, id, fields);
            }

            @Override
            public void close() {
                tunnels.remove(member);
                hangUp(member, id, calling);
            }
        });
        tunnels.put(member, tunnel);
        return tunnel;
    }

    private void hangUp(long member, long id, boolean calling) {
        if (mesh.peers().reachable(member))
            sendFrame(member, calling ? Kind.CLOSED_BY_CALLER : Kind.CLOSED_BY_CALLED, id, out -> {});
    }

    private boolean sendFrame(long member, Kind kind, long id, Consumer<Encoder> fields) {
        Consumer<Encoder> frame =
                out -> fields.accept(out.u8(Kind.ALL.indexOf(kind)).i64(id));
        if (member != mesh.self()) return mesh.sendToNode(member, Topic.RELAY, frame);
        Encoder out = new Encoder();
        frame.accept(out);
        loop.execute(() -> receive(member, new Decoder(ByteBuffer.wrap(out.array(), 0, out.size()))));
        return true;
    }
}
