package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.quorum.Quorums;
import io.hedgerow.internal.quorum.Tally;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Lets a follower see a fast-path decision for itself, half a round trip or more before the leader could tell it. Each
 * recorder tells everybody once it durably holds the leader's proposal as its first. A slot has only one such proposal,
 * so a quorum of echoes is the very evidence on which a proposer decides in the first step.
 */
final class Echoes {
    /** Nearer than this, the messages cost more than the time that they save. */
    private static final long FAR_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    /** The number of echoes grows with the square of the number of voters. */
    private static final int MAX_VOTERS = 7;

    private static final class Heard {
        final Tally recorders;

        @Nullable
        Value proposed;

        Heard(Quorums quorums) {
            recorders = new Tally(quorums);
        }
    }

    private final Host<Message> host;
    private final VoterOrder voters;
    private final Slots slots;
    private final Delays delays;

    /** Kept apart from the slots, because an echo alone must not start the timers by which this replica hedges. */
    private final NavigableMap<Long, Heard> heard = new TreeMap<>();

    Echoes(Host<Message> host, VoterOrder voters, Slots slots, Delays delays) {
        this.host = host;
        this.voters = voters;
        this.slots = slots;
        this.delays = delays;
    }

    /** The recorder here has just stored the leader's proposal as the first of a slot. */
    void onTopRecorded(long leader, long slot, Value value) {
        if (voters.size() > MAX_VOTERS || delays.quorumTrip() < FAR_NANOS) return;
        Message echo = new Message.Echo(slot);
        for (long member : voters.others()) {
            if (member != leader) host.sendWhenDurable(member, echo);
        }
        if (leader == host.self()) return;
        heard.computeIfAbsent(slot, number -> new Heard(voters.commitQuorums())).proposed = value;
        host.sendWhenDurable(host.self(), echo);
    }

    void onEcho(long from, Message.Echo echo) {
        if (echo.slot() <= slots.settled() || echo.slot() > slots.windowEnd()) return;
        Heard known = heard.computeIfAbsent(echo.slot(), number -> new Heard(voters.commitQuorums()));
        known.recorders.add(from);
        if (known.proposed == null || !known.recorders.isQuorum()) return;
        Slot slot = slots.obtain(echo.slot());
        if (slot.decided == null) host.count(Events.LEARNED_FROM_ECHOES);
        slots.decide(slot, known.proposed);
    }

    void forgetSettled() {
        if (!heard.isEmpty()) heard.headMap(slots.settled(), true).clear();
    }
}
