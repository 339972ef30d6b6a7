package io.hedgerow.internal.node;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.group.Meters;
import io.hedgerow.internal.group.Peers;
import io.hedgerow.internal.group.Turn;
import io.hedgerow.internal.node.Link.Frame;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.spi.Transport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node's links to all others. Nothing but greetings passes over a link until the {@link Handshake} admits it.
 * Liveness and round trips are tracked here, once for all groups, which are told whenever messages to a member may have
 * been lost with a link.
 */
final class Mesh implements Peers, Link.Handler {
    private static final Logger LOG = LoggerFactory.getLogger(Mesh.class);
    private static final int DEAD_TICKS = 20;
    private static final int MAX_STRANGERS = 256;

    /** What the mesh needs of the node. */
    interface Owner extends Handshake.Owner {

        Membership membership();

        int agreedLevel();

        void dismissed(String why);

        void reachabilityChanged(long member);

        void groupMessage(long from, long group, Decoder in);

        long syncNanos();
    }

    private final Owner owner;
    private final Loop loop;
    private final Turn turn;
    private final Meters meters;
    private final PeerGauges gauges;
    private final Map<String, String> givenAddresses;
    private final Dialer dialer;
    private final Testimony testimony;
    private final Twins twins;
    private final Handshake handshake;
    private final long self;
    private final List<Link> links = new ArrayList<>();
    private final Map<Long, Peer> peers = new LinkedHashMap<>();
    private List<Long> reachable = List.of();
    private boolean closed;

    Mesh(
            Owner owner,
            NodeSettings settings,
            Founding founding,
            Loop loop,
            Turn turn,
            Meters meters,
            Transport transport,
            PeerGauges gauges,
            Testimony testimony) {
        this.testimony = testimony;
        twins = new Twins(meters);
        this.owner = owner;
        this.loop = loop;
        this.turn = turn;
        this.meters = meters;
        this.gauges = gauges;
        givenAddresses = settings.peers();
        dialer = new Dialer(transport, this::open, testimony::unreachable);
        handshake = new Handshake(owner, settings, founding, turn, meters, this::admit);
        self = owner.identity().storageId();
    }

    Transport.Receiver open(Transport.Connection connection, @Nullable String dialled) {
        Link link = new Link(connection, dialled, this);
        if (closed || links.stream().filter(each -> each.peer == null).count() >= MAX_STRANGERS) {
            loop.execute(link::close);
        } else {
            links.add(link);
            handshake.greet(link);
        }
        return link;
    }

    void tick() {
        for (Link link : List.copyOf(links)) {
            if (++link.silentTicks > DEAD_TICKS) link.close();
            else if (link.peer == null || link.owesGreeting) handshake.greet(link);
            else ping(link);
            link.shrink();
        }
        List.copyOf(peers.values()).forEach(this::updateReachability);
        twins.tick();
        dialer.tick(unlinked(), owner.identity().roster());
    }

    /** Tells everybody of a change, admits those that were waiting for it, and drops those that it shuts out. */
    void identityChanged() {
        for (Link link : List.copyOf(links)) {
            if (link.hello != null && !link.hello.offer().overlaps(handshake.offer())) link.close();
            else if (link.hello != null && link.peer == null) handshake.consider(link, link.hello);
            handshake.greet(link);
        }
    }

    /** The last greeting from each name, over the links that this node dialled or over those that it accepted. */
    List<Hello> greetings(boolean dialled) {
        Map<String, Hello> byName = new TreeMap<>();
        for (Link link : links) {
            if (link.hello != null && (link.dialled != null) == dialled) byName.put(link.hello.name(), link.hello);
        }
        return List.copyOf(byName.values());
    }

    List<Peer> peers() {
        return List.copyOf(peers.values());
    }

    @Nullable
    Peer peer(long member) {
        return peers.get(member);
    }

    /** Whether anything has arrived from the member lately, even if it cannot hear this one. */
    boolean hears(long member) {
        Peer peer = peers.get(member);
        return peer != null && peer.isHeard();
    }

    void dismiss(Peer peer, String why) {
        for (Link link : List.copyOf(peer.links)) {
            link.send(Frame.DISMISS, out -> out.string(why));
            link.close();
        }
    }

    /** Asks every peer for a sign of life now. */
    void pingAll() {
        for (Link link : links) {
            if (link.peer != null) ping(link);
        }
    }

    /** Closes every link, so that the other members meet this node afresh. */
    void reconnect() {
        List.copyOf(links).forEach(Link::close);
    }

    void flush() {
        for (Link link : links) link.flush();
    }

    void close() {
        closed = true;
        reconnect();
    }

    @Override
    public void frame(Link link, Frame kind, Decoder in) {
        Peer peer = link.peer;
        if (peer == null) {
            if (kind == Frame.HELLO) handshake.onHello(link, Hello.read(in, handshake.offer()));
            return;
        }
        switch (kind) {
            case GROUP -> owner.groupMessage(peer.storageId, in.varint(), in);
            case PING -> onPing(link, peer, in);
            case PONG -> onPong(peer, in.varint());
            case RECALL -> testimony.onRecall(link, peer, in);
            case MARK -> testimony.onMark(peer, in);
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
        Peer peer = link.peer;
        if (peer == null) return;
        boolean carriedTraffic = peer.healthyLink() == link;
        peer.links.remove(link);
        if (peer.links.isEmpty()) peers.remove(peer.storageId);
        updateReachability(peer);
        // What was under way is lost, though another link carries on.
        if (carriedTraffic && peer.reachable && !closed) owner.reachabilityChanged(peer.storageId);
    }

    @Override
    public long self() {
        return self;
    }

    @Override
    public List<Long> reachable() {
        return reachable;
    }

    @Override
    public boolean reachable(long member) {
        return member == self || reachable.contains(member);
    }

    @Override
    public long roundTrip(long member) {
        Peer peer = peers.get(member);
        return peer == null ? 0 : peer.roundTrip;
    }

    @Override
    public void send(long member, long group, Consumer<Encoder> message) {
        Peer peer = peers.get(member);
        if (peer == null) return;
        Link link = Objects.requireNonNullElse(peer.healthyLink(), peer.links.get(0));
        testimony.report(link);
        if (link.sendToGroup(group, message)) turn.request();
        else meters.count("link.queue_full");
    }

    @Override
    public int levelOf(long member) {
        Peer peer = peers.get(member);
        if (member == self) return handshake.offer().newest();
        return peer == null ? Levels.FIRST : peer.links.get(0).level();
    }

    @Override
    public int agreedLevel() {
        return owner.agreedLevel();
    }

    @Override
    public long restoredAt() {
        return owner.identity().roster().restoredAt();
    }

    @Override
    public String nameOf(long member) {
        Membership.Seat seat = owner.membership().seatOf(member);
        if (seat != null) return seat.name();
        String former = owner.membership().retired().get(member);
        if (former != null) return former;
        if (member == self) return owner.identity().name(); // it has yet to learn of its seat
        Peer peer = peers.get(member);
        return peer != null ? peer.name : Long.toHexString(member);
    }

    @Override
    public long named(String name) {
        Membership.Seat seat = owner.membership().find(name);
        return seat == null ? Host.NOBODY : seat.storageId();
    }

    private void admit(Link link, Hello hello) {
        Peer holder = peers.get(hello.storageId());
        if (holder != null && holder.hello.standing().run() != hello.standing().run()) {
            if (twins.turnsAway(link, hello, holder)) return;
            List.copyOf(holder.links).forEach(Link::close);
        }
        Peer peer = peers.computeIfAbsent(hello.storageId(), id -> new Peer(hello));
        peer.hello = hello;
        link.peer = peer;
        peer.links.add(link);
        handshake.greet(link);
        testimony.opened(link, peer);
        ping(link);
        updateReachability(peer);
    }

    private void ping(Link link) {
        testimony.report(link);
        boolean hearsYou = link.silentTicks < Peer.UNREACHABLE_TICKS;
        link.send(Frame.PING, out -> out.varint(loop.nanoTime()).bool(hearsYou).varint(owner.syncNanos()));
        turn.request();
    }

    private void onPing(Link link, Peer peer, Decoder in) {
        long sentAt = in.varint();
        link.hearsMe = in.bool();
        gauges.update(peer, in.varint(), peer.queuedBytes());
        link.send(Frame.PONG, out -> out.varint(sentAt));
        turn.request();
    }

    private void onPong(Peer peer, long sentAt) {
        peer.answeredPingOf = sentAt;
        peer.sampleRoundTrip(loop.nanoTime() - sentAt);
    }

    private void updateReachability(Peer peer) {
        boolean now = peer.healthyLink() != null;
        if (now == peer.reachable) return;
        peer.reachable = now;
        reachable = peers.values().stream()
                .filter(each -> each.reachable)
                .map(each -> each.storageId)
                .toList();
        gauges.update(peer);
        if (closed) return;
        if (!now) testimony.lost();
        LOG.info("'{}' {} '{}'", owner.identity().name(), now ? "reaches" : "has lost", peer.name);
        owner.reachabilityChanged(peer.storageId);
    }

    /** A node that has no cluster yet trusts only the links that it dialled, so it wants one of those to everybody. */
    private Map<String, List<String>> unlinked() {
        Identity identity = owner.identity();
        Map<String, List<String>> unlinked = new TreeMap<>();
        for (Map<String, String> source :
                List.of(givenAddresses, identity.addresses(), owner.membership().addresses())) {
            source.forEach((name, address) -> {
                List<String> known = unlinked.computeIfAbsent(name, key -> new ArrayList<>());
                if (!known.contains(address)) known.add(address);
            });
        }
        unlinked.remove(identity.name());
        for (Link link : links) {
            if (link.dialled != null) unlinked.remove(link.dialled);
            else if (link.peer != null) unlinked.remove(link.peer.name);
        }
        return unlinked;
    }
}
