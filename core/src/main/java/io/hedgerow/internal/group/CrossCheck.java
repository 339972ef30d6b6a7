package io.hedgerow.internal.group;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.Jury.Verdict;
import io.hedgerow.internal.group.StateReport.View;
import io.hedgerow.internal.wire.Levels;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares what this replica's state machines make of the history with what the others' do, and <i>suspends</i> it if a
 * majority does not bear it out. Reports are exchanged a few times a second while commands are applied, and once after
 * the last; then the group is silent.
 *
 * <p>A suspended replica rejects calls and hands out no snapshot. But its log is as good as any, so it goes on voting
 * and applying. The group thus keeps its tolerance of faults, and an absent member can still catch up and break a tie.
 */
final class CrossCheck {
    private static final Logger LOG = LoggerFactory.getLogger(CrossCheck.class);
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long LAST_REMINDER_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** How long a replica in doubt serves on, so that it is not stopped for hearing the odd member first. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** The same while a majority that may yet agree with it is within reach, and is only slow. */
    private static final long LONG_GRACE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Replica replica;
    private final boolean enabled;
    private final Map<Long, Counterpart> others = new LinkedHashMap<>(4);
    private Verdict verdict = Verdict.SOUND;
    private @Nullable String suspension;
    private long doubtedAt;
    private long checkedPosition;
    private long checkedVersion;
    private long checkAt = Host.NEVER;
    private long reminderNanos = PERIOD_NANOS;

    CrossCheck(Replica replica) {
        this.replica = replica;
        enabled = replica.id() != Definition.DIRECTORY;
    }

    /** Why this replica does not serve, or null if it does. */
    @Nullable
    String suspension() {
        return suspension;
    }

    Standing standing() {
        return verdict.standing();
    }

    /** Whether the member's replica is known to differ from this one. */
    boolean differsFrom(long member) {
        Counterpart other = others.get(member);
        return other != null && other.difference() != null;
    }

    long generationOf(long member) {
        return counterpart(member).view.generation();
    }

    /** Whether this replica's snapshots may be given to others: a copy of a wrong state would vote for it. */
    boolean mayShareState() {
        return verdict.standing() == Standing.SOUND;
    }

    void reachabilityChanged(long member) {
        Counterpart other = others.get(member);
        if (other != null) other.lost();
        checkSoon();
    }

    /** The state machines have been given another state, of which nothing is known yet. */
    void stateReplaced() {
        for (Counterpart other : others.values()) {
            other.forgetFindings();
            other.toldPosition = -1;
        }
        checkSoon();
    }

    /** Has the next step compare, so that a state that has just been saved is checked before anybody asks for it. */
    void checkSoon() {
        reminderNanos = PERIOD_NANOS;
        checkAt = 0;
    }

    void onReport(long from, StateReport report) {
        if (!enabled) return;
        Counterpart other = others.computeIfAbsent(from, member -> new Counterpart());
        other.heard(report);
        if (report.wantsAnswer()) other.toldPosition = -1;
        if (replica.applier.isRestoring()) {
            checkSoon();
            return;
        }
        long now = replica.now();
        Marks own = judge(now);
        for (long member : replica.peers().reachable()) {
            if (!isCompared(member)) continue;
            Counterpart each = counterpart(member);
            if (each.toldPosition < 0 || !each.told.equals(viewOf(each))) tell(member, own, false);
        }
        if (isAnythingAmiss() || report.marks().position() < own.position()) checkBy(now + reminderNanos);
    }

    void step(long now) {
        if (!enabled) return;
        long position = replica.history().position();
        long version = replica.configuration().version();
        if (position != checkedPosition || version != checkedVersion) {
            checkedPosition = position;
            checkedVersion = version;
            reminderNanos = PERIOD_NANOS;
            if (!others.isEmpty() || !replica.peers().reachable().isEmpty()) checkBy(now + PERIOD_NANOS);
        }
        if (!replica.snapshots.isLoaded() || replica.applier.isRestoring() || !replica.isDue(checkAt, now)) return;
        checkAt = Host.NEVER;
        Marks own = judge(now);
        boolean unfinished = false;
        for (long member : replica.peers().reachable()) {
            if (isCompared(member)) unfinished |= keepInformed(member, own) || own.position() < position;
        }
        if (unfinished) checkBy(now + (own.position() < position ? PERIOD_NANOS : reminderNanos));
        reminderNanos = Math.min(2 * reminderNanos, LAST_REMINDER_NANOS);
        replica.wakeBy(checkAt);
    }

    /** Makes this replica's state the one that the others must have, and returns its generation. */
    long prevail() {
        long highest = replica.applier.trail().generation();
        long disputedAfter = replica.applier.position();
        for (Counterpart other : others.values()) {
            Difference difference = other.difference();
            highest = Math.max(highest, other.view.generation());
            if (difference != null) disputedAfter = Math.min(disputedAfter, difference.after());
        }
        Choice choice = Choice.following(highest, replica.self(), disputedAfter);
        enter(choice);
        return choice.generation();
    }

    /** Whether the member speaks of states, and has a replica. Release 1.0.0 would take a report for garbage. */
    boolean isCompared(long member) {
        return replica.peers().levelOf(member) >= Levels.SECOND
                && replica.configuration().includes(member);
    }

    private void enter(Choice choice) {
        replica.applier.trail().enter(choice);
        replica.snapshots.renew();
        checkSoon();
        replica.wake();
    }

    private void checkBy(long time) {
        checkAt = Math.min(checkAt, time);
    }

    /** Sends a report if one is owed or one is wanted in return, and says whether to look again. */
    private boolean keepInformed(long member, Marks own) {
        Counterpart other = counterpart(member);
        boolean news = other.toldPosition != own.position() || !other.told.equals(viewOf(other));
        boolean wanted = (own.position() > 0 && other.position() < own.position()) || isAnythingAmiss();
        // After news, the other's own report is probably on its way. Reports can be lost, so ask at the next look.
        if (news || wanted) tell(member, own, !news || other.position() < 0);
        return wanted;
    }

    private boolean isAnythingAmiss() {
        return others.values().stream().anyMatch(other -> other.difference() != null);
    }

    private void tell(long member, Marks own, boolean wantsAnswer) {
        Counterpart other = counterpart(member);
        other.told = viewOf(other);
        other.toldPosition = own.position();
        replica.send(member, Message.STATE_REPORT, new StateReport(own, other.told, wantsAnswer)::write);
    }

    private View viewOf(Counterpart other) {
        return new View(replica.applier.trail().choice(), verdict.standing(), other.found(), other.overruled);
    }

    private Counterpart counterpart(long member) {
        return others.computeIfAbsent(member, absent -> new Counterpart());
    }

    /** Brings the verdict up to date and acts on it. Returns the marks that it rests on. */
    private Marks judge(long now) {
        Trail trail = replica.applier.trail();
        Marks own = trail.marks();
        // A replica that is behind may have yet to learn of a member, whose report must then wait.
        others.entrySet()
                .removeIf(entry -> !replica.configuration().includes(entry.getKey())
                        && !replica.peers().reachable(entry.getKey()));
        long confirmed = Long.MAX_VALUE;
        for (Map.Entry<Long, Counterpart> entry : others.entrySet()) {
            Counterpart other = entry.getValue();
            if (other.compare(own)) noteDifference(entry.getKey());
            if (other.view.generation() > trail.generation() && other.sharesChoice()) enter(other.view.choice());
        }
        for (long member : replica.peers().reachable()) {
            if (isCompared(member))
                confirmed = Math.min(confirmed, counterpart(member).agreedThrough());
        }
        trail.confirm(confirmed);

        Jury jury = new Jury(
                replica.self(), trail.generation(), replica.configuration().voters(), others);
        if (verdict.standing() == Standing.SOUND) doubtedAt = now;
        verdict = jury.deliberate();
        replica.takeover.follow(jury.chosenAmong(replica.peers()::reachable));
        if (verdict.standing() == Standing.SOUND) resume();
        else if (suspension != null || !isInGrace(jury, now)) suspend();
        return own;
    }

    private boolean isInGrace(Jury jury, long now) {
        if (verdict.standing() == Standing.OUTVOTED || verdict.hopeless()) return false;
        boolean hopeful = jury.couldAgree(voter -> replica.peers().reachable(voter) && isCompared(voter));
        long end = doubtedAt + (hopeful ? LONG_GRACE_NANOS : GRACE_NANOS);
        if (now < end) checkBy(Math.min(end, now + PERIOD_NANOS));
        return now < end;
    }

    private void noteDifference(long member) {
        LOG.error("{} on this member: {}", replica, describeDifference(member));
        replica.count("state.differs");
    }

    private String describeDifference(long member) {
        return Objects.requireNonNull(counterpart(member).difference())
                .describe(replica.peers().nameOf(member));
    }

    private String explainVerdict() {
        String opponent = replica.peers().nameOf(verdict.opponent());
        if (isSuperseded()) {
            return "it is copying the state of '" + opponent + "', which an operator has chosen";
        }
        String command = "`hedgerow admin adopt-state " + replica.definition.name() + " ";
        return describeDifference(verdict.opponent())
                + (verdict.standing() == Standing.OUTVOTED
                        ? ", with which a majority agrees. Mend the state machine, and then run " + command + opponent
                                + "`"
                        : ", and no majority agrees with either. Start any member that is down; if that does not settle it,"
                                + " mend the state machine and choose a state with " + command + "MEMBER`");
    }

    private boolean isSuperseded() {
        View view = counterpart(verdict.opponent()).view;
        return view.generation() > replica.applier.trail().generation() && view.standing() == Standing.SOUND;
    }

    private void suspend() {
        String why = replica + " has stopped serving on this member: " + explainVerdict();
        if (why.equals(suspension)) return;
        LOG.error("{}", why);
        if (suspension == null) replica.count("state.suspended");
        suspension = why;
        replica.intake.suspend(why);
        replica.deadlines.failAll(why);
    }

    private void resume() {
        if (suspension == null) return;
        LOG.info("{} serves again on this member", replica);
        replica.count("state.resumed");
        suspension = null;
        replica.intake.resume();
    }
}
