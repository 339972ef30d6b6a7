package io.hedgerow.internal.link;

import io.hedgerow.internal.link.Hello.Standing;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shared.Meters;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets only one of two nodes with the same storage id talk to this one, as when a copy of a directory is started beside
 * its original. The first to be heard stays. The other is turned away for as long as that lasts, and is told to stop if
 * it has the weaker claim, which all members judge alike so that they never dismiss both. It belongs to the loop.
 */
final class CloneGuard {
    private static final Logger LOG = LoggerFactory.getLogger(CloneGuard.class);

    /** A node that has just restarted finds its last run heard for a while yet, and must outlast that. */
    private static final int PATIENCE_TICKS = 3 * Ticks.UNTIL_UNREACHABLE;

    /** Since when one run has been turned away in favour of another. */
    private record Dispute(long holderRun, long callerRun, long since) {}

    private final Meters meters;
    private final Map<Long, Dispute> disputes = new HashMap<>();
    private long ticks;

    CloneGuard(Meters meters) {
        this.meters = meters;
    }

    void tick() {
        ticks++;
    }

    /** Whether the link was closed because another run of its node is being heard. */
    boolean turnsAway(Link link, Hello caller, Peer holder) {
        Standing held = holder.hello.standing();
        Standing claimed = caller.standing();
        boolean known = !held.equals(Standing.UNKNOWN) && !claimed.equals(Standing.UNKNOWN);
        if (!known || held.run() == claimed.run() || !holder.isHeard()) return false;
        Dispute dispute = disputes.get(holder.storageId);
        if (dispute == null || dispute.holderRun != held.run() || dispute.callerRun != claimed.run()) {
            disputes.put(holder.storageId, new Dispute(held.run(), claimed.run(), ticks));
        } else if (ticks - dispute.since > PATIENCE_TICKS && isWeaker(claimed, held)) {
            LOG.warn("Refused a second node with the data of '{}', at {}", holder.name, link.remote());
            meters.count("link.twin_dismissed");
            link.dismiss("another node is running as '" + holder.name + "' at " + holder.address
                    + ", and one of the two data directories is a copy of the other; to add a member, start it"
                    + " empty under a name of its own");
        }
        link.close();
        return true;
    }

    /** A copy gives way to its original, until it has been readmitted in that one's absence. */
    private static boolean isWeaker(Standing one, Standing other) {
        return one.doubted() != other.doubted() ? one.doubted() : one.run() < other.run();
    }
}
