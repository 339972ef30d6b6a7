package io.hedgerow.internal.group.members;

import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.group.base.Progress;
import io.hedgerow.internal.group.base.Replay;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.base.VotingRight;
import io.hedgerow.internal.group.propose.Controls;
import io.hedgerow.internal.group.propose.Submitter;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Control;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.Journal;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wins back the {@link VotingRight} of a replica that may have forgotten a vote. It belongs to the loop.
 *
 * <p>The cure is a new epoch that this very incarnation asked for, since it cannot have voted there before. The other
 * voters decide that, so they must be a quorum. Where they are not, because most members have moved to new disks, a
 * doubt is dropped once every voter is up, none has seen more of this member, and it has all that they have decided.
 */
public final class Readmission {
    private static final Logger LOG = LoggerFactory.getLogger(Readmission.class);
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final ReplicaLoop loop;
    private final History history;
    private final GroupLog log;
    private final Journal journal;
    private final Role role;
    private final Replay replay;
    private final VotingRight right;
    private final Trust trust;
    private final Progress progress;
    private final Submitter submitter;
    private final Controls controls;
    private long clearedAtRecord;
    private long checkAt;
    private boolean proposing;

    public Readmission(
            ReplicaLoop loop,
            History history,
            GroupLog log,
            Journal journal,
            Role role,
            Replay replay,
            VotingRight right,
            Trust trust,
            Progress progress,
            Submitter submitter,
            Controls controls) {
        this.loop = loop;
        this.history = history;
        this.log = log;
        this.journal = journal;
        this.role = role;
        this.replay = replay;
        this.right = right;
        this.trust = trust;
        this.progress = progress;
        this.submitter = submitter;
        this.controls = controls;
    }

    /** Whether the doubt is dealt with for good. After a crash before this, the replica could vote in the old epoch. */
    public boolean isCleared() {
        // A halted replica can ask for nothing. If its doubt stayed, every other group would lose this member's vote
        // again at each start.
        if (loop.isStopped() && history.configuration().voters().all().stream().allMatch(trust::isVouchedForBy))
            return true;
        return !right.isDoubted() && journal.isDurable(clearedAtRecord);
    }

    public void step(long now) {
        if (!right.mayHaveForgotten() || !replay.isDone() || !loop.isDue(checkAt, now)) return;
        checkAt = now + CHECK_NANOS;
        loop.wakeBy(checkAt);
        Configuration current = history.configuration();
        if (!role.isAdmitted()) return;
        if (right.isDoubted() && mayDropDoubt(current.voters())) {
            clear(trust.doubt());
            LOG.warn(
                    "{} takes this member's copied directory for current, since no voter has seen it further on",
                    loop.label());
            loop.count("repair.doubt_dropped");
            loop.wake();
        } else if (!proposing && !current.voters().isJoint() && progress.furthest() >= 0) {
            if (role.wouldSealStopGroup(trust)) return;
            // If this is a clone, its original must stop voting before the new epoch, and does on seeing a later batch.
            if (!right.isDoubted() || submitter.claimOrigin(now)) askForNewEpoch(current);
        }
    }

    private boolean mayDropDoubt(Voters voters) {
        long self = role.self();
        LongPredicate sound = voter -> voter != self && !trust.doubts(voter);
        if (voters.canRecover(role.grantedHalf(), sound)) return false;
        if (voters.hasActiveWitness() && !mayDropDoubtBesideWitness(voters, sound)) return false;
        for (long voter : voters.all()) {
            long prefix = progress.prefixOf(voter);
            if (!trust.isVouchedForBy(voter) || prefix < 0 || prefix > history.prefix()) return false;
        }
        return true;
    }

    /**
     * The other half can readmit this member with a grant, unless this epoch's has gone to this half or the witness is
     * not the one that the epoch names. Only the witness can have seen this member go on without the other half.
     */
    private boolean mayDropDoubtBesideWitness(Voters voters, LongPredicate sound) {
        boolean grantCanHelp = trust.isVouchedForBy(voters.witness()) && voters.mightRecover(role.grantedHalf(), sound);
        return trust.isVouchedForByWitness() && !grantCanHelp;
    }

    private void askForNewEpoch(Configuration current) {
        proposing = true;
        long doubt = trust.doubt();
        Configuration next = current.sealed(current.protocol(), current.voters().members());
        controls.submit(new Control.Reconfigure(next), accepted -> {
            proposing = false;
            if (!accepted) return;
            log.readmit();
            clear(doubt);
            loop.count("repair.readmitted");
        });
    }

    private void clear(long doubt) {
        right.clear(doubt);
        clearedAtRecord = journal.lastRecord();
    }
}
