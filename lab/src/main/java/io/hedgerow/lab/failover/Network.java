package io.hedgerow.lab.failover;

import io.hedgerow.lab.local.Loopback;
import io.hedgerow.server.dev.Relay;
import io.hedgerow.server.http.Loops;
import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoopGroup;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The links between members, each direction with a delay of its own. etcd needs every member to know another by the same
 * address, so there is one relay in front of each, and it tells who dialled from the address that the dialler announces.
 */
final class Network implements AutoCloseable {
    /** Bytes are held, and an end that gives up on the connection closes it for the other too. */
    static final Duration CUT = Duration.ofDays(1);

    /** Bytes vanish, and neither end is told anything. */
    static final Duration SILENCE = Duration.ofDays(2);

    private static final Pattern ADDRESS = Pattern.compile(Pattern.quote(Loopback.HOST) + ":(\\d{4,5})");

    private final EventLoopGroup loops = Loops.start("lab-network", 1);
    private final List<Integer> relayPorts = new CopyOnWriteArrayList<>();
    private final AtomicLongArray delayNanos;
    private final int members;

    /** Opens a relay to each port on which a member listens for its peers. */
    Network(List<Integer> peerPorts) throws IOException {
        members = peerPorts.size();
        delayNanos = new AtomicLongArray(members * members);
        try {
            for (int port : peerPorts) {
                int member = relayPorts.size();
                relayPorts.add(new Relay(loops, port, () -> new Connection(member)).port());
            }
        } catch (IOException failure) {
            close();
            throw failure;
        }
    }

    /** The port that a member must advertise. */
    int portOf(int member) {
        return relayPorts.get(member);
    }

    @FunctionalInterface
    interface Delays {
        Duration between(int from, int to);
    }

    void set(Delays delays) {
        for (int from = 0; from < members; from++) {
            for (int to = 0; to < members; to++) {
                delayNanos.set(from * members + to, delays.between(from, to).toNanos());
            }
        }
    }

    @Override
    public void close() {
        Loops.stop(loops);
    }

    /** One whose dialler never says who it is carries only etcd's health probes, and is not delayed. */
    private final class Connection implements Relay.Delay {
        private final int target;
        private int dialler = -1;

        Connection(int target) {
            this.target = target;
        }

        @Override
        public void observe(ByteBuf bytes) {
            if (dialler >= 0) return;
            Matcher address = ADDRESS.matcher(bytes.toString(StandardCharsets.ISO_8859_1));
            while (dialler < 0 && address.find()) {
                int named = relayPorts.indexOf(Integer.valueOf(address.group(1)));
                if (named != target) dialler = named;
            }
        }

        @Override
        public boolean drops(boolean fromDialler) {
            return nanos(fromDialler) == SILENCE.toNanos();
        }

        @Override
        public long nanos(boolean fromDialler) {
            if (dialler < 0) return 0;
            return delayNanos.get(fromDialler ? dialler * members + target : target * members + dialler);
        }
    }
}
