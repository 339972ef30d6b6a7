package io.hedgerow.internal.link;

import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.identity.IdentityKeeper;
import io.hedgerow.internal.link.Link.Frame;
import io.hedgerow.internal.shared.ClusterClock;
import io.hedgerow.internal.shared.GroupsByMember;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Topic;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.spi.Transport;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tends the node's links to the others that it {@linkplain WantedLinks wants}: it opens, pings and closes them, and passes
 * on what arrives. Nothing but greetings passes over a link until the {@link Handshake} admits it, and only then does it
 * enter the {@link PeerTable}. Liveness and round trips are tracked here, once for all groups, which are told whenever
 * messages to a member may have been lost with a link. It belongs to the loop.
 */
public final class Mesh {
    private static final Logger LOG = LoggerFactory.getLogger(Mesh.class);
    private static final int DEAD_TICKS = 20;
    private static final int MAX_STRANGERS = 256;

    /** A host may have hundreds of links that are not standing. While those are quiet, they are pinged this seldom. */
    private static final int RESTING_TICKS = 5;

    /** A link that neither end wants is closed after this many ticks of quiet. */
    private static final int IDLE_TICKS = 150;

    /** Receives what other nodes send about one {@link Topic}. */
    public interface Listener {
        /** The message can be read only during the call. */
        void receive(long from, Decoder in);

        /** As {@link Owner#reachabilityChanged}. */
        default void reachabilityChanged(long member) {}
    }

    /** What the mesh needs of the node. */
    public interface Owner {
        /** A node whose link was not admitted yet has said what it is, which may let founding go on. */
        void greeted();

        /** Another member has told this one to stop. */
        void dismissed(String why);

        /** The member was reached or lost, or messages to it may have been lost with a link. */
        void reachabilityChanged(long member);

        /** A member has been let in over a new link, and may be another run of it, or another release. */
        void admitted();

        void groupMessage(long from, long group, Decoder in);

        /** How long this member's syncs take, which its pings report. */
        long syncNanos();

        long timeOfDayMicros();
    }

    private final Owner owner;
    private final IdentityKeeper identity;
    private final DirectoryView directory;
    private final Loop loop;
    private final Meters meters;
    private final PeerGauges gauges;
    private final WantedLinks wanted;
    private final PeerTable peers;
    private final Dialer dialer;
    private final Pings pings;
    private final MarkExchange marks;
    private final CloneGuard clones;
    private final Handshake handshake;
    private final ClusterClock clock = new ClusterClock();
    private final List<Link> links = new ArrayList<>();
    private final List<Link> unflushed = new ArrayList<>();
    private final Map<Topic, Listener> listeners = new EnumMap<>(Topic.class);
    private boolean closed;

    public Mesh(
            Owner owner,
            Map<String, String> givenAddresses,
            IdentityKeeper identity,
            DirectoryView directory,
            Handshake handshake,
            MarkExchange marks,
            Transport transport,
            Loop loop,
            Turn turn,
            Meters meters,
            PeerGauges gauges) {
        this.owner = owner;
        this.identity = identity;
        this.directory = directory;
        this.handshake = handshake;
        this.marks = marks;
        this.loop = loop;
        this.meters = meters;
        this.gauges = gauges;
        pings = new Pings(loop, turn, owner::syncNanos, owner::timeOfDayMicros);
        clones = new CloneGuard(meters);
        wanted = new WantedLinks(givenAddresses, identity, directory, marks::awaitsRecalls);
        GroupsByMember groupsByMember = new GroupsByMember(this::hold, this::release);
        peers = new PeerTable(identity, directory, handshake, marks, groupsByMember, turn, meters);
        dialer = new Dialer(transport, this::open, marks::unreachable);
    }

    /** Turns away a connection that came before the node had read its log. The other end dials again. */
    public static Transport.Receiver refuse(Transport.Connection connection, Executor loop) {
        loop.execute(connection::close);
        return new Transport.Receiver() {
            @Override
            public void received(ByteBuffer bytes) {}

            @Override
            public void closed(String reason) {}
        };
    }

    /** Takes over a new connection. {@code dialled} is the name that this node dialled, or null if it was called. */
    public Transport.Receiver open(Transport.Connection connection, @Nullable String dialled) {
        Link link = new Link(connection, dialled, new FromStranger(), unflushed::add);
        if (closed || links.stream().filter(each -> !each.isAdmitted()).count() >= MAX_STRANGERS) {
            loop.execute(link::close);
        } else {
            links.add(link);
            handshake.greet(link);
        }
        return link;
    }

    public void tick() {
        wanted.tick();
        for (Link link : List.copyOf(links)) {
            tend(link);
            link.tick();
        }
        for (Peer peer : peers.all()) updateReachability(peer);
        gauges.tick(wanted.listed(), peers.view());
        compareClocks();
        clones.tick();
        dialer.tick(wanted.missing(linkedNames()), identity.current().roster());
    }

    /** Has the listener receive what other nodes send about a topic. */
    public void listen(Topic topic, Listener listener) {
        listeners.put(topic, listener);
    }

    /** Dials the member if it has no link, and keeps a link to it for the next ten seconds at least. */
    public void want(long member) {
        wanted.demand(member);
        dialIfUnlinked(member);
    }

    /** Keeps a link to the member for a shard's groups, until {@link #release}. */
    public void hold(long member) {
        wanted.hold(member);
        dialIfUnlinked(member);
    }

    public void release(long member) {
        wanted.release(member);
    }

    /** Tells everybody of a change, admits those that were waiting for it, and drops those that it shuts out. */
    public void identityChanged() {
        for (Link link : List.copyOf(links)) {
            if (link.hello != null && !link.hello.offer().overlaps(handshake.offer())) link.close();
            else if (link.hello != null && !link.isAdmitted()) consider(link, link.hello);
            handshake.greet(link);
        }
    }

    /** The last greeting from each name, over the links that this node dialled or over those that it accepted. */
    public List<Hello> greetings(boolean dialled) {
        Map<String, Hello> byName = new TreeMap<>();
        for (Link link : links) {
            if (link.hello != null && (link.dialled != null) == dialled) byName.put(link.hello.name(), link.hello);
        }
        return List.copyOf(byName.values());
    }

    /** For any thread. */
    public ClusterClock clock() {
        return clock;
    }

    public PeerTable peers() {
        return peers;
    }

    public long self() {
        return peers.self();
    }

    /** Whether a running member of this name has greeted on a link that is still open. */
    public boolean isInTouchWith(String member) {
        return Stream.concat(greetings(true).stream(), greetings(false).stream())
                .anyMatch(hello -> hello.isRunning() && hello.name().equals(member));
    }

    /** Tells the other members why this one would not pin a higher format level. */
    public void announceObjections(List<String> objections) {
        handshake.objections = objections;
        identityChanged();
    }

    /** Asks every peer for a sign of life now. */
    public void pingAll() {
        for (Peer peer : peers.view()) {
            for (Link link : peer.links) ping(link, peer);
        }
    }

    /** Closes every link, so that the other members meet this node afresh. */
    public void reconnect() {
        List.copyOf(links).forEach(Link::close);
    }

    public void flush() {
        for (int index = 0; index < unflushed.size(); index++)
            unflushed.get(index).flush();
        unflushed.clear();
    }

    public void close() {
        closed = true;
        reconnect();
    }

    /** Sends to the member itself, and returns whether that was queued. If there is no link, the member is dialled. */
    public boolean sendToNode(long member, Topic topic, Consumer<Encoder> message) {
        if (peers.peer(member) != null) return peers.sendToNode(member, topic, message);
        want(member);
        return false;
    }

    /** Admits the link if the handshake allows it, unless it comes from a clone of a node that is being heard. */
    private void consider(Link link, Hello hello) {
        if (!handshake.admits(link, hello)) return;
        Peer holder = peers.peer(hello.storageId());
        if (holder != null && holder.hello.standing().run() != hello.standing().run()) {
            if (clones.turnsAway(link, hello, holder)) return;
            List.copyOf(holder.links).forEach(Link::close);
        }
        Peer peer = peers.add(link, hello, gauges);
        link.admit(new FromPeer(peer), peer.meters);
        handshake.greet(link);
        marks.opened(link, peer);
        ping(link, peer);
        owner.admitted();
        updateReachability(peer);
    }

    private void compareClocks() {
        long[] others = new long[peers.view().size()];
        int known = 0;
        for (Peer peer : peers.view()) {
            if (peer.clockOffset != ClusterClock.UNKNOWN) others[known++] = peer.clockOffset;
        }
        clock.update(ClusterClock.offsetOf(owner.timeOfDayMicros(), loop.nanoTime()), Arrays.copyOf(others, known));
    }

    private void tend(Link link) {
        Peer peer = link.isAdmitted() && link.hello != null ? peers.peer(link.hello.storageId()) : null;
        boolean resting = ++link.quietTicks > RESTING_TICKS
                && peer != null
                && link.silentTicks == 0
                && !link.owesGreeting
                && !wanted.isStanding(peer.storageId);
        if (resting && link.quietTicks % RESTING_TICKS != 0) return;
        if (++link.silentTicks > DEAD_TICKS) {
            link.close();
        } else if (peer == null || link.owesGreeting) {
            handshake.greet(link);
        } else if (link.quietTicks > IDLE_TICKS && !link.wantedThere && !wanted.wants(peer.storageId)) {
            meters.count("link.idle");
            link.close();
        } else {
            ping(link, peer);
        }
    }

    private void ping(Link link, Peer peer) {
        marks.report(link);
        pings.send(link, wanted.wants(peer.storageId));
    }

    private void updateReachability(Peer peer) {
        if (!peers.updateReachability(peer)) return;
        if (closed) return;
        if (!peer.reachable) marks.lost();
        if (wanted.wants(peer.storageId))
            LOG.info("'{}' {} '{}'", identity.current().name(), peer.reachable ? "reaches" : "has lost", peer.name);
        tellOfChange(peer.storageId);
    }

    /** A node that has no cluster yet trusts only the links that it dialled, so it wants one of those to everybody. */
    private Set<String> linkedNames() {
        Set<String> names = new HashSet<>();
        for (Link link : links) {
            if (link.dialled != null) names.add(link.dialled);
            else if (link.isAdmitted() && link.hello != null) names.add(link.hello.name());
        }
        return names;
    }

    private void dialIfUnlinked(long member) {
        if (closed || peers.peer(member) != null) return;
        Membership.Seat seat = directory.membership().seatOf(member);
        if (seat != null && !linkedNames().contains(seat.name()))
            dialer.begin(seat.name(), wanted.addressesOf(seat.name()));
    }

    private void tellOfChange(long member) {
        owner.reachabilityChanged(member);
        for (Listener listener : listeners.values()) listener.reachabilityChanged(member);
    }

    /** Handles a link until it is admitted. All but greetings is ignored. */
    private final class FromStranger implements Link.Handler {
        @Override
        public void frame(Link link, Frame kind, Decoder in) {
            if (kind != Frame.HELLO) return;
            Hello hello = Hello.read(in, handshake.offer());
            if (!handshake.onHello(link, hello)) return;
            consider(link, hello);
            owner.greeted();
        }

        @Override
        public void closed(Link link) {
            links.remove(link);
        }
    }

    /** Handles an admitted link. */
    private final class FromPeer implements Link.Handler {
        private final Peer peer;

        FromPeer(Peer peer) {
            this.peer = peer;
        }

        @Override
        public void frame(Link link, Frame kind, Decoder in) {
            switch (kind) {
                case GROUP -> {
                    link.quietTicks = 0;
                    owner.groupMessage(peer.storageId, in.varint(), in);
                }
                case NODE -> {
                    link.quietTicks = 0;
                    Listener listener = listeners.get(in.choice(Topic.ALL));
                    if (listener != null) listener.receive(peer.storageId, in);
                }
                case PING -> {
                    marks.repeatRecall(link, peer);
                    boolean first = peer.clockOffset == ClusterClock.UNKNOWN;
                    pings.onPing(link, peer, in);
                    if (first) compareClocks();
                }
                case PONG -> pings.onPong(link, peer, in);
                case RECALL -> marks.onRecall(link, peer, in);
                case MARK -> marks.onMark(link, peer, in);
                case DISMISS -> owner.dismissed(in.string());
                case HELLO -> {
                    peer.hello = Hello.read(in, handshake.offer());
                    if (!peer.hello.settled()) handshake.greet(link);
                    return;
                }
            }
            if (!peer.reachable || kind == Frame.PING) updateReachability(peer);
        }

        @Override
        public void closed(Link link) {
            links.remove(link);
            boolean carriedTraffic = peer.healthyLink() == link;
            peers.remove(link, peer);
            if (peer.links.isEmpty()) gauges.disconnected();
            updateReachability(peer);
            // What was under way is lost, though another link carries on.
            if (carriedTraffic && peer.reachable && !closed) tellOfChange(peer.storageId);
        }
    }
}
