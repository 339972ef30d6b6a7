package io.hedgerow.internal.link;

import io.hedgerow.api.Member;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.identity.IdentityKeeper;
import io.hedgerow.internal.link.Link.Frame;
import io.hedgerow.internal.shared.GroupsByMember;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.shared.Topic;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The other members that this node has links to, and the way to send to them. The {@link Mesh} fills it. It belongs to the
 * loop, and keeps three rules:
 *
 * <ul>
 *   <li>A member is in the table exactly while it has an admitted link, so a peer found here has a link to send on.
 *   <li>{@link #reachable()} lists the peers that are marked reachable. The list is replaced, and never changed.
 *   <li>This member's mark is reported on a link ahead of each message, and so ahead of the votes that rest on it.
 * </ul>
 */
public final class PeerTable implements Peers {
    private final IdentityKeeper identity;
    private final DirectoryView directory;
    private final Handshake handshake;
    private final MarkExchange marks;
    private final GroupsByMember groupsByMember;
    private final Turn turn;
    private final Meters meters;
    private final long self;
    private final Map<Long, Peer> peers = new LinkedHashMap<>();
    private List<Long> reachable = List.of();

    PeerTable(
            IdentityKeeper identity,
            DirectoryView directory,
            Handshake handshake,
            MarkExchange marks,
            GroupsByMember groupsByMember,
            Turn turn,
            Meters meters) {
        this.identity = identity;
        this.directory = directory;
        this.handshake = handshake;
        this.marks = marks;
        this.groupsByMember = groupsByMember;
        this.turn = turn;
        this.meters = meters;
        self = identity.current().storageId();
    }

    public List<Peer> all() {
        return List.copyOf(peers.values());
    }

    public @Nullable Peer peer(long member) {
        return peers.get(member);
    }

    /** Whether anything has arrived from the member lately, even if it cannot hear this one. */
    public boolean hears(long member) {
        Peer peer = peers.get(member);
        return peer != null && peer.isHeard();
    }

    /** Whether the member is reachable and has said how far it saw this one get. */
    public boolean hasRecalled(long member) {
        Peer peer = peers.get(member);
        return peer != null && peer.reachable && peer.hasRecalled();
    }

    /** Whether the member has said that its own directory may lack votes. */
    public boolean isDoubted(long member) {
        Peer peer = peers.get(member);
        return peer != null && peer.hello.standing().doubted();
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
        if (member == self) return true;
        Peer peer = peers.get(member);
        return peer != null && peer.reachable;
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
        afterSending(peer, linkTo(peer).sendMessage(Frame.GROUP, group, message));
    }

    @Override
    public GroupsByMember groupsByMember() {
        return groupsByMember;
    }

    /** For any thread. */
    @Override
    public Member.@Nullable Role roleOf(long member) {
        Membership.Seat seat = directory.membership().seatOf(member);
        return seat == null ? null : seat.role();
    }

    /**
     * Sends what a shard made for a peer, unless all links to that peer have closed since. The member may have come back
     * as an older release, which would take some messages for garbage.
     */
    public void send(Peer peer, GroupFrames frames) {
        if (!peer.links.isEmpty()) afterSending(peer, linkTo(peer).sendFrames(frames.bytes));
    }

    /** Hangs up on a member whose message a shard could not read. */
    public void hangUp(long member) {
        Peer peer = peers.get(member);
        if (peer != null) List.copyOf(peer.links).forEach(Link::close);
    }

    @Override
    public int levelOf(long member) {
        Peer peer = peers.get(member);
        if (member == self) return handshake.offer().newest();
        return peer == null ? Levels.FIRST : peer.links.get(0).level();
    }

    @Override
    public int agreedLevel() {
        return directory.level();
    }

    @Override
    public long clusterId() {
        return identity.current().roster().clusterId();
    }

    @Override
    public long restoredAt() {
        return identity.current().roster().restoredAt();
    }

    @Override
    public String nameOf(long member) {
        Peer peer = peers.get(member);
        return nameOf(member, peer == null ? null : peer.name);
    }

    /** For any thread, given the name with which the member greeted, if it has. */
    public String nameOf(long member, @Nullable String greetedAs) {
        Membership.Seat seat = directory.membership().seatOf(member);
        if (seat != null) return seat.name();
        String former = directory.membership().retired().get(member);
        if (former != null) return former;
        if (member == self) return identity.current().name(); // it has yet to learn of its seat
        return greetedAs != null ? greetedAs : Long.toHexString(member);
    }

    @Override
    public long named(String name) {
        Membership.Seat seat = directory.membership().find(name);
        return seat == null ? Host.NOBODY : seat.storageId();
    }

    /** Returns whether the message was queued. A member at the first format level is sent none. */
    boolean sendToNode(long member, Topic topic, Consumer<Encoder> message) {
        Peer peer = peers.get(member);
        if (peer == null || levelOf(member) < Levels.SECOND) return false;
        boolean queued = linkTo(peer).sendMessage(Frame.NODE, Topic.ALL.indexOf(topic), message);
        afterSending(peer, queued);
        return queued;
    }

    /** As {@link #all}, but not a copy, so the caller must close no link while it reads. */
    Collection<Peer> view() {
        return peers.values();
    }

    /** Enters a link that is being admitted, and returns the peer that it leads to. */
    Peer add(Link link, Hello hello, PeerGauges gauges) {
        Peer peer = peers.computeIfAbsent(hello.storageId(), id -> new Peer(hello, gauges.of(hello.name())));
        peer.hello = hello;
        peer.links.add(link);
        return peer;
    }

    /** Takes out a link that has closed, and the peer with its last link. */
    void remove(Link link, Peer peer) {
        peer.links.remove(link);
        if (peer.links.isEmpty()) peers.remove(peer.storageId);
    }

    /** Marks the peer reachable if one of its links works both ways, and returns whether that is a change. */
    boolean updateReachability(Peer peer) {
        boolean now = peer.healthyLink() != null;
        if (now == peer.reachable) return false;
        peer.reachable = now;
        reachable = peers.values().stream()
                .filter(each -> each.reachable)
                .map(each -> each.storageId)
                .toList();
        // The gauges go by name, and a member's successor may be reached before the member itself is lost.
        boolean byName = peers.values().stream().anyMatch(each -> each.reachable && each.name.equals(peer.name));
        peer.meters.reachable.set(byName ? 1 : 0);
        return true;
    }

    /** The link to send on. This member's mark goes first, ahead of the votes that rest on it. */
    private Link linkTo(Peer peer) {
        Link link = Objects.requireNonNullElse(peer.healthyLink(), peer.links.get(0));
        marks.report(link);
        link.quietTicks = 0;
        return link;
    }

    private void afterSending(Peer peer, boolean queued) {
        turn.request(); // a full queue may still have taken some of a shard's frames
        if (queued) return;
        meters.count("link.queue_full");
        peer.meters.unsent.accept(1);
    }
}
