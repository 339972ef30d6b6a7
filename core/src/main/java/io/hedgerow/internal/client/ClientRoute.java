package io.hedgerow.internal.client;

import io.hedgerow.internal.client.protocol.GroupInfo;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.client.protocol.Replicas;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The route of a remote client's calls on a placed group. Commands and reads go straight to a replica once a connection to
 * it stands. Until then, and if none can be reached, the member that the client is talking to relays them. It belongs to
 * the loop.
 */
final class ClientRoute implements Call.Route {
    private static final long ASK_AGAIN_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final GroupInfo group;
    private final MainRoute main;
    private final DirectLines lines;
    private final CallTracker tracker;
    private final ReplicaChoice choice;
    private Replicas replicas;
    private long askAt;

    ClientRoute(GroupInfo group, MainRoute main, DirectLines lines, CallTracker tracker) {
        this.group = group;
        this.main = main;
        this.lines = lines;
        this.tracker = tracker;
        choice = new ReplicaChoice(lines, tracker.loop());
        replicas = group.replicas();
        askAt = tracker.loop().nanoTime() + ASK_AGAIN_NANOS;
    }

    @Override
    public Call.Carrier carrierFor(Op op) {
        if (!op.suitsAnyReplica()) return main.carrierFor(op);
        List<String> known = new ArrayList<>(replicas.members());
        known.removeIf(member -> main.addressOf(member) == null);
        DirectLine line = choice.firstSound(known);
        if (line != null && line.isConnected()) return line.attempts;
        askWhereItLives();
        return main.carrierFor(op);
    }

    @Override
    public void avoid(Call.Carrier carrier, String why) {
        DirectLine line = lines.behind(carrier);
        if (line != null) choice.avoid(line.member);
        else main.avoid(carrier, why);
    }

    @Override
    public String timedOut(Call call) {
        DirectLine line = lines.behind(call.carrier);
        if (line == null) return main.timedOut(call);
        choice.avoid(line.member);
        return call.setback.isEmpty() ? line.describe() : call.setback;
    }

    @Override
    public int choices() {
        return replicas.members().size() + main.choices();
    }

    @Override
    public void heardNothingNew() {
        main.heardNothingNew();
    }

    @Override
    public void learn(Replicas heard) {
        replicas = replicas.orNewer(heard);
    }

    @Override
    public long group() {
        return group.id();
    }

    /** Every replica that the client knows of may be gone, and then none says where the others are. */
    private void askWhereItLives() {
        if (tracker.loop().nanoTime() < askAt) return;
        askAt = tracker.loop().nanoTime() + ASK_AGAIN_NANOS;
        new Caller(tracker, main)
                .ownCall(Op.OPEN_GROUP, out -> out.string(group.name()), GroupInfo::read)
                .thenAccept(info -> learn(info.id() == group.id() ? info.replicas() : Replicas.NONE));
    }
}
