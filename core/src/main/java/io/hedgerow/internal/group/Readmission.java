package io.hedgerow.internal.group;

import io.hedgerow.internal.consensus.Voters;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a replica from voting while it may have forgotten a vote, and wins its vote back. A second vote that
 * contradicted the first could let two values be decided for one slot.
 *
 * <p>The cure is a new epoch that this very incarnation asked for, since it cannot have voted there before. The other
 * voters decide that, so they must be a majority. Where they are not, because most members have moved to new disks, a
 * doubt is dropped once every voter is up, none has seen more of this member, and it has all that they have decided.
 */
final class Readmission {
    private static final Logger LOG = LoggerFactory.getLogger(Readmission.class);
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Replica replica;
    private final Trust trust;
    private long clearedDoubt = Trust.NO_DOUBT;
    private long clearedAtRecord;
    private long checkAt;
    private boolean proposing;

    Readmission(Replica replica) {
        this.replica = replica;
        trust = replica.services.trust();
    }

    boolean isDoubted() {
        return trust.doubt() != Trust.NO_DOUBT && trust.doubt() != clearedDoubt;
    }

    /** Whether the doubt is dealt with for good. After a crash before this, the replica could vote in the old epoch. */
    boolean isCleared() {
        // A halted replica can ask for nothing, and its doubt would cost every other group this member's vote at each
        // start.
        if (replica.isStopped()
                && replica.configuration().voters().all().stream().allMatch(trust::isVouchedForBy)) return true;
        return !isDoubted() && replica.services.journal().isDurable(clearedAtRecord);
    }

    boolean mayHaveForgotten() {
        return isDoubted() || replica.log.lostVotesBeyond(replica.history().prefix());
    }

    void step(long now) {
        if (!mayHaveForgotten() || !replica.isReplayed() || !replica.isDue(checkAt, now)) return;
        checkAt = now + CHECK_NANOS;
        replica.wakeBy(checkAt);
        Configuration current = replica.configuration();
        if (!current.includes(replica.self())) return;
        if (isDoubted() && mayDropDoubt(current.voters())) {
            clear(trust.doubt());
            LOG.warn(
                    "{} takes this member's copied directory for current, since no voter has seen it further on",
                    replica);
            replica.count("repair.doubt_dropped");
            replica.wake();
        } else if (!proposing && !current.voters().isJoint() && replica.progress.furthest() >= 0) {
            if (replica.mastership.mayBeHeldByOriginal()) return;
            // If this is a clone, its original must stop voting before the new epoch, and does on seeing a later batch.
            if (!isDoubted() || replica.submitter.claimOrigin(now)) askForNewEpoch(current);
        }
    }

    private boolean mayDropDoubt(Voters voters) {
        long self = replica.self();
        if (voters.isQuorum(voter -> voter != self && !trust.doubts(voter))) return false;
        for (long voter : voters.all()) {
            long prefix = replica.progress.prefixOf(voter);
            if (!trust.isVouchedForBy(voter)
                    || prefix < 0
                    || prefix > replica.history().prefix()) return false;
        }
        return true;
    }

    private void askForNewEpoch(Configuration current) {
        proposing = true;
        long doubt = trust.doubt();
        Configuration next = current.sealed(current.protocol(), current.voters().members());
        replica.controls.submit(new Control.Reconfigure(next), accepted -> {
            proposing = false;
            if (!accepted) return;
            replica.log.readmit();
            clear(doubt);
            replica.count("repair.readmitted");
        });
    }

    private void clear(long doubt) {
        clearedDoubt = doubt;
        clearedAtRecord = replica.services.journal().lastRecord();
    }
}
