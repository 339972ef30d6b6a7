package io.hedgerow.internal.identity;

import io.hedgerow.internal.identity.Lineage.Doubt;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Trust;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether this member's directory may have gone back in time. Three things show that it may have: its
 * {@link Anchor} is a copy, another member's {@link PeerMarks} show it further on, or a group's history holds a later start
 * of it. The member then casts no vote in a group until that group has readmitted it.
 *
 * <p>It belongs to the loop.
 */
public final class RollbackGuard implements Trust {
    private static final Logger LOG = LoggerFactory.getLogger(RollbackGuard.class);

    /** Members of which an old copy has never heard must find it themselves, and dial at least this often. */
    private static final int LISTENING_TICKS = 2 * Ticks.UNTIL_UNREACHABLE;

    private static final int MAX_WAITING_TICKS = 4 * Ticks.UNTIL_UNREACHABLE;

    /** What the guard needs of the node. */
    public interface Owner {
        /** The member goes on under a new run, in doubt. */
        void doubted();

        /** No member is awaited any more. */
        void mayVote();

        /** Whether the member has answered a greeting on a link that is still open. */
        boolean isInTouchWith(String member);

        /** Whether the member is reachable and has said how far it saw this one get. */
        boolean hasRecalled(long member);

        /** Whether the member's last greeting said that it is in doubt itself. */
        boolean isDoubted(long member);
    }

    private final Owner owner;
    private final IdentityKeeper identity;

    private final RandomGenerator random;
    private final Meters meters;

    /** The members, by name, that have neither said what they saw of this one nor turned out to be down. */
    private final Set<String> awaited = new TreeSet<>();

    /** A doubt takes effect before it is saved, so this can be ahead of the identity's. */
    private Lineage lineage;

    private final AtomicLong incarnation = new AtomicLong();
    private int ticks;
    private boolean witnessHasRecalled;

    public RollbackGuard(Owner owner, IdentityKeeper identity, RandomGenerator random, Meters meters) {

        this.owner = owner;
        this.identity = identity;

        this.random = random;
        this.meters = meters;
        Identity found = identity.current();
        lineage = found.lineage();
        incarnation.set(lineage.run());
        if (found.isRunning() && lineage.isKnown())
            awaited.addAll(found.addresses().keySet());
        awaited.remove(found.name());
        if (lineage.isDoubted()) announce("repair.copied");
    }

    public long run() {
        return lineage.run();
    }

    /** For any thread. */
    public long nextIncarnation() {
        return incarnation.incrementAndGet();
    }

    /** Until it is sure of itself, a member must not overwrite what the others remember of it: that is the evidence. */
    public boolean mayReportProgress() {
        return !lineage.isDoubted() && lineage.equals(identity.current().lineage());
    }

    /** Takes in how far another member last saw this one get. */
    public void recalled(String member, Mark mark, long durableRecord) {
        // Within one run, only a machine that was reverted with its memory goes back.
        if (mark.run() == lineage.run() && mark.durable() > durableRecord) fallBehind(mark.run());
        boolean outranked = lineage.doubt() == Doubt.BEHIND && mark.starts() < lineage.starts();
        if (!outranked && lineage.isContradictedBy(mark)) fallBehind(mark.run());
        excuse(member);
    }

    /** Notes that the member which has just {@linkplain #recalled recalled} this one is the cluster's witness. */
    public void witnessHasRecalled() {
        witnessHasRecalled = true;
    }

    /** Stops waiting for a member that is down, or whose release remembers nothing. */
    public void excuse(String member) {
        if (awaited.remove(member) && awaited.isEmpty()) owner.mayVote();
    }

    public void tick() {
        if (ticks < MAX_WAITING_TICKS) ticks++;
        if (ticks > Ticks.UNTIL_UNREACHABLE) {
            for (String member : List.copyOf(awaited)) {
                if (ticks == MAX_WAITING_TICKS || !owner.isInTouchWith(member)) excuse(member);
            }
        }
        save();
    }

    /** Ends the doubt, once every group in which this member can have voted has dealt with it. */
    public void clear() {
        lineage = lineage.cleared();
        LOG.info("'{}' has its vote back in every group", identity.current().name());
        meters.count("repair.trusted");
        save();
    }

    @Override
    public boolean awaitsRecalls() {
        return !awaited.isEmpty();
    }

    @Override
    public long doubt() {
        return lineage.isDoubted() ? lineage.run() : NO_DOUBT;
    }

    @Override
    public String reason() {
        return lineage.doubt() == Doubt.COPIED
                ? "its data directory is a copy, which may lack its last votes; it votes again once a majority of the"
                        + " other voters is up, or all voters are"
                : "its data directory has gone back, since others have seen it further on; it votes again once the other"
                        + " voters that are up make a majority";
    }

    @Override
    public boolean isVouchedForBy(long member) {
        if (lineage.doubt() != Doubt.COPIED || ticks < LISTENING_TICKS) return false;
        return member == identity.current().storageId() || owner.hasRecalled(member);
    }

    @Override
    public boolean isVouchedForByWitness() {
        return witnessHasRecalled && isVouchedForBy(identity.current().storageId());
    }

    @Override
    public boolean doubts(long member) {
        return owner.isDoubted(member);
    }

    @Override
    public void superseded(long later) {
        if (later > incarnation.get() || !lineage.isDoubted()) fallBehind(later);
    }

    private void fallBehind(long otherRun) {
        lineage = lineage.behind(otherRun, random);
        incarnation.set(lineage.run());
        announce("repair.behind");
        save();
        owner.doubted();
    }

    private void announce(String event) {
        LOG.warn("'{}' abstains: {}", identity.current().name(), reason());
        meters.count(event);
    }

    private void save() {
        Identity saved = identity.current();
        if (!lineage.equals(saved.lineage()) && lineage.isKnown()) identity.change(saved.with(lineage), () -> {});
    }
}
