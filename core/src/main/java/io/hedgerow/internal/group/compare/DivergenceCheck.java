package io.hedgerow.internal.group.compare;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.apply.Choice;
import io.hedgerow.internal.group.apply.Difference;
import io.hedgerow.internal.group.apply.HashTrail;
import io.hedgerow.internal.group.apply.Marks;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.base.Outbox;
import io.hedgerow.internal.group.base.Replay;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.compare.StateReport.View;
import io.hedgerow.internal.group.compare.StateVote.Verdict;
import io.hedgerow.internal.group.intake.OpenCalls;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Levels;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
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
 *
 * <p>It belongs to the loop.
 */
public final class DivergenceCheck implements Adoption {
    private static final Logger LOG = LoggerFactory.getLogger(DivergenceCheck.class);
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long LAST_REMINDER_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** How long a replica in doubt serves on, so that it is not stopped for hearing the odd member first. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** The same while a majority that may yet agree with it is within reach, and is only slow. */
    private static final long LONG_GRACE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Outbox outbox;
    private final Replay replay;
    private final Applier applier;
    private final OpenCalls calls;
    private final Definition definition;
    private final Runnable takeSnapshot;
    private final boolean enabled;
    private final Map<Long, PeerState> others = new LinkedHashMap<>(4);
    private Verdict verdict = Verdict.SOUND;
    private @Nullable String suspension;
    private long donor = Host.NOBODY;
    private long doubtedAt;
    private long checkedPosition;
    private long checkedVersion;
    private long checkAt = Host.NEVER;
    private long reminderNanos = PERIOD_NANOS;

    public DivergenceCheck(
            ReplicaLoop loop,
            History history,
            Peers peers,
            Outbox outbox,
            Replay replay,
            Applier applier,
            OpenCalls calls,
            Definition definition,
            Runnable takeSnapshot) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.outbox = outbox;
        this.replay = replay;
        this.applier = applier;
        this.calls = calls;
        this.definition = definition;
        this.takeSnapshot = takeSnapshot;
        enabled = definition.id() != Definition.DIRECTORY;
    }

    /** Why this replica does not serve, or null if it does. */
    public @Nullable String suspension() {
        return suspension;
    }

    /** Whether this replica is suspended or, for another member, whether its replica differs from this one. */
    public boolean isSuspect(long member) {
        return member == peers.self() ? suspension != null : differsFrom(member);
    }

    private boolean differsFrom(long member) {
        PeerState other = others.get(member);
        return other != null && other.difference() != null;
    }

    @Override
    public long donor() {
        return donor;
    }

    @Override
    public long donorGeneration() {
        return stateOf(donor).view.generation();
    }

    /** A snapshot has taken the place of the state. If it was not the chosen one, the comparison will show that. */
    public void snapshotInstalled() {
        if (isAdopting()) loop.count("state.replaced");
        donor = Host.NOBODY;
    }

    /** Whether this replica's snapshots may be given to others: a copy of a wrong state would vote for it. */
    public boolean mayShareState() {
        return verdict.standing() == Standing.SOUND;
    }

    public void reachabilityChanged(long member) {
        PeerState other = others.get(member);
        if (other != null) other.lost();
        checkSoon();
    }

    /** The state machines have been given another state, of which nothing is known yet. */
    public void stateReplaced() {
        for (PeerState other : others.values()) {
            other.forgetFindings();
            other.toldPosition = -1;
        }
        checkSoon();
    }

    /** Has the next step compare, so that a state that has just been saved is checked before anybody asks for it. */
    public void checkSoon() {
        reminderNanos = PERIOD_NANOS;
        checkAt = 0;
    }

    /** Reads a {@link Message#STATE_REPORT}, and returns what acts on it. */
    public Runnable decode(long from, Decoder in) {
        StateReport report = StateReport.read(in);
        return () -> onReport(from, report);
    }

    private void onReport(long from, StateReport report) {
        if (!enabled) return;
        PeerState other = others.computeIfAbsent(from, member -> new PeerState());
        other.heard(report);
        if (report.wantsAnswer()) other.toldPosition = -1;
        if (applier.isRestoring()) {
            checkSoon();
            return;
        }
        long now = loop.now();
        Marks own = judge(now);
        for (long member : peers.reachable()) {
            if (!isCompared(member)) continue;
            PeerState each = stateOf(member);
            if (each.toldPosition < 0 || !each.told.equals(viewOf(each))) tell(member, own, false);
        }
        if (isAnythingAmiss() || report.marks().position() < own.position()) checkBy(now + reminderNanos);
    }

    public void step(long now) {
        if (!enabled) return;
        long position = history.position();
        long version = history.configuration().version();
        if (position != checkedPosition || version != checkedVersion) {
            checkedPosition = position;
            checkedVersion = version;
            reminderNanos = loop.unhurried(PERIOD_NANOS);
            if (!others.isEmpty() || !peers.reachable().isEmpty()) checkBy(now + reminderNanos);
        }
        if (!replay.hasLoadedSnapshot() || applier.isRestoring() || !loop.isDue(checkAt, now)) return;
        checkAt = Host.NEVER;
        Marks own = judge(now);
        boolean unfinished = false;
        for (long member : peers.reachable()) {
            if (isCompared(member)) unfinished |= keepInformed(member, own, now) || own.position() < position;
        }
        if (unfinished) checkBy(now + (own.position() < position ? loop.unhurried(PERIOD_NANOS) : reminderNanos));
        reminderNanos = Math.min(2 * reminderNanos, LAST_REMINDER_NANOS);
        loop.wakeBy(checkAt);
    }

    /** Why an operator may not choose this replica's state for all, or null. */
    public @Nullable String whyUnfitToPrevail() {
        String self = "'" + peers.nameOf(peers.self()) + "'";
        if (verdict.standing() == Standing.OUTVOTED) return "the state of " + self + " cannot be chosen: " + suspension;
        if (peers.reachable().stream().noneMatch(this::differsFrom) && verdict.standing() == Standing.SOUND) {
            return "no member that " + self + " reaches is known to differ from it in " + loop.label();
        }
        // Out of its sight, a majority might agree on another state and be serving it.
        LongPredicate inSight = voter -> voter == peers.self() || (peers.reachable(voter) && isCompared(voter));
        if (history.configuration().voters().isQuorum(inSight)) return null;
        return self + " must reach a majority of the voters before its state can be chosen";
    }

    /** Makes this replica's state the one that the others must have, and returns its generation. */
    public long prevail() {
        long highest = applier.trail().generation();
        long disputedAfter = applier.position();
        for (PeerState other : others.values()) {
            Difference difference = other.difference();
            highest = Math.max(highest, other.view.generation());
            if (difference != null) disputedAfter = Math.min(disputedAfter, difference.after());
        }
        Choice choice = Choice.following(highest, peers.self(), disputedAfter);
        enter(choice);
        return choice.generation();
    }

    /** Whether the member speaks of states, and has a replica. Release 1.0.0 would take a report for garbage. */
    private boolean isCompared(long member) {
        return peers.levelOf(member) >= Levels.SECOND && history.configuration().includes(member);
    }

    private void enter(Choice choice) {
        applier.trail().enter(choice);
        takeSnapshot.run();
        checkSoon();
        loop.wake();
    }

    private void checkBy(long time) {
        checkAt = Math.min(checkAt, time);
    }

    /** Sends a report if one is owed or one is wanted in return, and says whether to look again. */
    private boolean keepInformed(long member, Marks own, long now) {
        PeerState other = stateOf(member);
        boolean sameView = other.told.equals(viewOf(other));
        // One that stands still, as while it fetches a snapshot, has no use for more marks, and needs its bandwidth.
        boolean standsStill = other.position() == other.positionWhenTold && other.position() < other.toldPosition;
        boolean moved = other.toldPosition != own.position();
        if (moved && standsStill && sameView && !isAnythingAmiss() && now < other.toldAt + LAST_REMINDER_NANOS)
            return true;
        boolean news = moved || !sameView;
        boolean wanted = (own.position() > 0 && other.position() < own.position()) || isAnythingAmiss();
        // After news, the other's own report is probably on its way. Reports can be lost, so ask at the next look.
        if (news || wanted) tell(member, own, !news || other.position() < 0);
        return wanted;
    }

    private boolean isAnythingAmiss() {
        return others.values().stream().anyMatch(other -> other.difference() != null);
    }

    private void tell(long member, Marks own, boolean wantsAnswer) {
        PeerState other = stateOf(member);
        other.told = viewOf(other);
        other.toldPosition = own.position();
        other.positionWhenTold = other.position();
        other.toldAt = loop.now();
        outbox.send(member, Message.STATE_REPORT, new StateReport(own, other.told, wantsAnswer)::write);
    }

    private View viewOf(PeerState other) {
        return new View(applier.trail().choice(), verdict.standing(), other.found(), other.overruled);
    }

    private PeerState stateOf(long member) {
        return others.computeIfAbsent(member, absent -> new PeerState());
    }

    /** Brings the verdict up to date and acts on it. Returns the marks that it rests on. */
    private Marks judge(long now) {
        HashTrail trail = applier.trail();
        Marks own = trail.marks();
        // A replica that is behind may have yet to learn of a member, whose report must then wait.
        others.entrySet()
                .removeIf(
                        entry -> !history.configuration().includes(entry.getKey()) && !peers.reachable(entry.getKey()));
        long confirmed = Long.MAX_VALUE;
        for (Map.Entry<Long, PeerState> entry : others.entrySet()) {
            PeerState other = entry.getValue();
            if (other.compare(own)) noteDifference(entry.getKey());
            if (other.view.generation() > trail.generation() && other.sharesChoice()) enter(other.view.choice());
        }
        for (long member : peers.reachable()) {
            if (isCompared(member))
                confirmed = Math.min(confirmed, stateOf(member).agreedThrough());
        }
        trail.confirm(confirmed);

        StateVote vote = new StateVote(
                peers.self(), trail.generation(), history.configuration().voters(), others);
        if (verdict.standing() == Standing.SOUND) doubtedAt = now;
        verdict = vote.deliberate();
        boolean able = replay.isDone() && applier.canFreezeAt(history.position());
        donor = able ? vote.chosenAmong(peers::reachable) : Host.NOBODY;
        if (verdict.standing() == Standing.SOUND) resume();
        else if (suspension != null || !isInGrace(vote, now)) suspend();
        return own;
    }

    private boolean isInGrace(StateVote vote, long now) {
        if (verdict.standing() == Standing.OUTVOTED || verdict.hopeless()) return false;
        boolean hopeful = vote.couldAgree(voter -> peers.reachable(voter) && isCompared(voter));
        long end = doubtedAt + (hopeful ? LONG_GRACE_NANOS : GRACE_NANOS);
        if (now < end) checkBy(Math.min(end, now + PERIOD_NANOS));
        return now < end;
    }

    private void noteDifference(long member) {
        LOG.error("{} on this member: {}", loop.label(), describeDifference(member));
        loop.count("state.differs");
    }

    private String describeDifference(long member) {
        return Objects.requireNonNull(stateOf(member).difference()).describe(peers.nameOf(member));
    }

    private String explainVerdict() {
        String opponent = peers.nameOf(verdict.opponent());
        if (isSuperseded()) {
            return "it is copying the state of '" + opponent + "', which an operator has chosen";
        }
        String command = "`hedgerow admin adopt-state " + definition.name() + " ";
        return describeDifference(verdict.opponent())
                + (verdict.standing() == Standing.OUTVOTED
                        ? ", with which a majority agrees. Mend the state machine, and then run " + command + opponent
                                + "`"
                        : ", and no majority agrees with either. Start any member that is down; if that does not settle it,"
                                + " mend the state machine and choose a state with " + command + "MEMBER`");
    }

    private boolean isSuperseded() {
        View view = stateOf(verdict.opponent()).view;
        return view.generation() > applier.trail().generation() && view.standing() == Standing.SOUND;
    }

    private void suspend() {
        String why = loop.label() + " has stopped serving on this member: " + explainVerdict();
        if (why.equals(suspension)) return;
        LOG.error("{}", why);
        if (suspension == null) loop.count("state.suspended");
        suspension = why;
        loop.showHalted(true);
        calls.suspend(why);
    }

    private void resume() {
        if (suspension == null) return;
        LOG.info("{} serves again on this member", loop.label());
        loop.count("state.resumed");
        suspension = null;
        loop.showHalted(false);
        calls.resume();
    }
}
