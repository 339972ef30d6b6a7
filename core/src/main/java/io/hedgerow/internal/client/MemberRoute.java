package io.hedgerow.internal.client;

import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.client.protocol.GroupInfo;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.client.protocol.Replicas;
import io.hedgerow.internal.env.Loop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The route of a member's calls on a placed group: to its own replica while that serves, and otherwise to another
 * member's. It belongs to the node's loop.
 */
final class MemberRoute implements Call.Route {
    /** How long a choice stands for, so that a busy caller does not make it anew for every call. */
    private static final long REVIEW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final GroupInfo group;
    private final String self;
    private final Whereabouts whereabouts;
    private final DirectLines lines;
    private final Loop loop;
    private final ReplicaChoice choice;
    private final boolean waitsForOwnReplica;

    /** From a member whose directory was ahead of this one's. */
    private Replicas heard = Replicas.NONE;

    private @Nullable DirectLine chosen;
    private long reviewAt;

    /** {@code waitsForOwnReplica} keeps the calls that concern this member's replica there, however far behind it is. */
    MemberRoute(
            GroupInfo group,
            String self,
            Whereabouts whereabouts,
            DirectLines lines,
            Loop loop,
            boolean waitsForOwnReplica) {
        this.waitsForOwnReplica = waitsForOwnReplica;
        this.group = group;
        this.self = self;
        this.whereabouts = whereabouts;
        this.lines = lines;
        this.loop = loop;
        choice = new ReplicaChoice(lines, loop);
    }

    @Override
    public Call.Carrier carrierFor(Op op) {
        if (waitsForOwnReplica && op.concernsOwnReplica() && whereabouts.ownReplica(group.id()) != null)
            return lines.to(self).attempts;
        if (op == Op.ADOPT_STATE) {
            throw new RejectedException(
                    Reason.CONFLICT,
                    "'" + self + "' has no replica of group '" + group.name() + "'; make this call on one of "
                            + candidates());
        }
        return line().attempts;
    }

    /** The line for calls that any replica may take. */
    DirectLine line() {
        DirectLine line = chosen;
        long now = loop.nanoTime();
        if (line != null && now < reviewAt && line.failedAt() == 0) return line;
        List<String> members = candidates();
        line = choice.firstSound(members);
        if (line == null) line = choice.leastTroubled(members);
        chosen = line;
        reviewAt = now + REVIEW_NANOS;
        return line;
    }

    @Override
    public void avoid(Call.Carrier carrier, String why) {
        DirectLine line = lines.behind(carrier);
        if (line != null) choice.avoid(line.member);
        chosen = null;
    }

    @Override
    public String timedOut(Call call) {
        DirectLine line = lines.behind(call.carrier);
        // It may have waited behind a call that hangs, or for its session.
        if (line == null) line = chosen;
        if (line != null) choice.avoid(line.member);
        String why = call.setback.isEmpty() && line != null ? line.describe() : call.setback;
        String label = "group '" + group.name() + "'";
        return why.startsWith(label) ? why : label + ": " + (why.isEmpty() ? "none of its replicas serves" : why);
    }

    @Override
    public int choices() {
        Replicas listed = whereabouts.replicasOf(group.id());
        return listed == null ? 0 : listed.members().size();
    }

    @Override
    public void learn(Replicas replicas) {
        heard = heard.orNewer(replicas);
    }

    @Override
    public long group() {
        return group.id();
    }

    private List<String> candidates() {
        Replicas listed = whereabouts.replicasOf(group.id());
        if (listed == null)
            throw new RejectedException(Reason.STOPPED, "group '" + group.name() + "' has been deleted");
        List<String> members = new ArrayList<>(listed.orNewer(heard).members());
        boolean own = members.remove(self);
        if (own || members.isEmpty()) members.add(whereabouts.serves(group.id()) ? 0 : members.size(), self);
        return members;
    }
}
