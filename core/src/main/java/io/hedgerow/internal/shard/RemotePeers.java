package io.hedgerow.internal.shard;

import io.hedgerow.api.Member;
import io.hedgerow.internal.link.GroupFrames;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.link.Peer;
import io.hedgerow.internal.link.PeerTable;
import io.hedgerow.internal.shared.GroupsByMember;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The other members as a remote shard sees them. What its groups send in one turn goes to the node's loop in one task.
 * It belongs to the shard's loop.
 */
final class RemotePeers implements Peers {
    private final PeerTable table;
    private final Executor nodeLoop;
    private final Turn turn;
    private final Meters meters;
    private final QueueBudget queue = new QueueBudget();
    private Map<Peer, GroupFrames> outgoing = new LinkedHashMap<>();
    private int expectedBytes;
    private Outlook outlook;
    private final GroupsByMember groupsByMember;

    RemotePeers(Mesh mesh, Outlook outlook, Executor nodeLoop, Turn turn, Meters meters) {
        table = mesh.peers();
        this.outlook = outlook;
        this.nodeLoop = nodeLoop;
        this.turn = turn;
        this.meters = meters;
        groupsByMember = new GroupsByMember(
                member -> nodeLoop.execute(() -> mesh.hold(member)),
                member -> nodeLoop.execute(() -> mesh.release(member)));
    }

    void update(Outlook next) {
        outlook = next;
    }

    @Override
    public void send(long member, long group, Consumer<Encoder> message) {
        Outlook.Contact contact = outlook.contacts().get(member);
        if (contact == null) return;
        if (queue.isFull()) {
            meters.count("link.queue_full");
            return;
        }
        GroupFrames frames = outgoing.computeIfAbsent(contact.peer(), peer -> new GroupFrames(expectedBytes));
        int before = frames.sizeBytes();
        frames.add(group, message);
        queue.add(frames.sizeBytes() - before);
        turn.request();
    }

    @Override
    public GroupsByMember groupsByMember() {
        return groupsByMember;
    }

    @Override
    public Member.@Nullable Role roleOf(long member) {
        return table.roleOf(member);
    }

    void flush() {
        if (outgoing.isEmpty()) return;
        Map<Peer, GroupFrames> bundle = outgoing;
        outgoing = new LinkedHashMap<>();
        int bytes = queue.handOver();
        expectedBytes = QueueBudget.expectedAfter(bytes / bundle.size());
        nodeLoop.execute(() -> {
            bundle.forEach(table::send);
            queue.done(bytes);
        });
    }

    @Override
    public long self() {
        return table.self();
    }

    @Override
    public List<Long> reachable() {
        return outlook.reachable();
    }

    @Override
    public boolean reachable(long member) {
        return member == self() || reachable().contains(member);
    }

    @Override
    public long roundTrip(long member) {
        Outlook.Contact contact = outlook.contacts().get(member);
        return contact == null ? 0 : contact.roundTrip();
    }

    @Override
    public int levelOf(long member) {
        if (member == self()) return outlook.ownLevel();
        Outlook.Contact contact = outlook.contacts().get(member);
        return contact == null ? Levels.FIRST : contact.level();
    }

    @Override
    public int agreedLevel() {
        return table.agreedLevel();
    }

    @Override
    public long clusterId() {
        return table.clusterId();
    }

    @Override
    public long restoredAt() {
        return table.restoredAt();
    }

    @Override
    public String nameOf(long member) {
        Outlook.Contact contact = outlook.contacts().get(member);
        return table.nameOf(member, contact == null ? null : contact.name());
    }

    @Override
    public long named(String name) {
        return table.named(name);
    }
}
