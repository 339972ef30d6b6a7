package io.hedgerow.internal.group.members;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.base.Outbox;
import io.hedgerow.internal.group.base.Progress;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.base.Route;
import io.hedgerow.internal.group.propose.Controls;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Grant;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.quorum.Quorums;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.storage.GrantLog;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's dealings with its group's witness, which lets one half of the voters go on without the other. The
 * {@link Petition} asks for a {@link Grant}, this class takes it up and passes it on, and the {@link Reunion} ends it. It
 * belongs to the loop.
 *
 * <pre>
 * whole        to marked       this member asks, or learns of a grant
 * marked       to unconfirmed  any seal
 * unconfirmed  to whole        any other change of the configuration
 * </pre>
 *
 * The group is <i>degraded</i> unless it is whole.
 */
public final class Grants {
    private static final Logger LOG = LoggerFactory.getLogger(Grants.class);
    private static final long FIRST_REMINDER_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LAST_REMINDER_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final ReplicaLoop loop;
    private final History history;
    private final Peers peers;
    private final Outbox outbox;
    private final Role role;
    private final GrantLog log;
    private final Runnable dropCore;
    private final RollCall rollCall;
    private final Petition petition;
    private final Reunion reunion;
    /** The members that have shown that they know this epoch's grant. */
    private final Set<Long> informed = new HashSet<>();

    /** A grant for an epoch that this replica has yet to reach. The witness does not repeat it. */
    private Grant early = Grant.NONE;

    private boolean enquired;
    private long epoch;
    private long remindAt = Host.NEVER;
    private long reminderNanos;
    private volatile boolean degraded;

    public Grants(
            ReplicaLoop loop,
            History history,
            Peers peers,
            Outbox outbox,
            Role role,
            Route route,
            Progress progress,
            Controls controls,
            GrantLog log,
            Runnable dropCore) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.outbox = outbox;
        this.role = role;
        this.log = log;
        this.dropCore = dropCore;
        rollCall = new RollCall(loop, history, peers, outbox, role, log);
        petition = new Petition(loop, history, peers, outbox, role, route, log, rollCall);
        reunion = new Reunion(loop, history, peers, role, progress, controls, rollCall);
        role.setGrant(log.grant());
    }

    /** Whether the group may depend on one half of its voters, as of the last step. For any thread. */
    public boolean isDegraded() {
        return degraded;
    }

    /** Whether the voters within reach can go on, if need be after asking the witness. */
    public boolean reachesQuorum() {
        Voters voters = history.configuration().voters();
        List<Long> half = role.grantedHalf();
        if (voters.canRecover(half, peers::reachable)) return true;
        if (!half.isEmpty() || !voters.hasActiveWitness() || !peers.reachable(voters.witness())) return false;
        return Quorums.isHalf(
                voters.members(),
                voters.members().stream().filter(peers::reachable).toList());
    }

    /** Whether the group is degraded, or will be as soon as it has work. */
    public boolean isShortOfVoters() {
        Voters voters = history.configuration().voters();
        return degraded || (voters.hasActiveWitness() && !voters.isQuorum(peers::reachable));
    }

    /** Why the voters within reach cannot go on, for an operator. */
    public String describeLack() {
        Voters voters = history.configuration().voters();
        if (voters.commitQuorum() != 0)
            return "this member reaches too few voters to replace a leader, given a commit quorum of "
                    + voters.commitQuorum();
        String lack = "this member reaches no majority of the voters";
        if (!role.grantedHalf().isEmpty()) return lack + ", and the witness has let only " + halfByName() + " go on";
        if (!voters.hasActiveWitness() || peers.reachable(voters.witness())) return lack;
        return lack + ", nor the witness '" + peers.nameOf(voters.witness()) + "'";
    }

    /** What a degraded group depends on, for an operator. */
    public String describe() {
        List<String> half = halfByName();
        if (!degraded) return "only half of its voters can be reached, so its next call will need the witness";
        if (half.isEmpty()) return "it may depend on one half of its voters until both halves have decided together";
        return "the witness lets " + half + " decide alone; until the other voters are back, it stops if one of these"
                + " is lost";
    }

    public void step(long now) {
        Configuration current = history.configuration();
        if (!current.voters().hasActiveWitness()) {
            if (degraded) degraded = false;
            return;
        }
        enterEpoch();
        if (!enquired && role.canVote()) enquire(current.voters().witness());
        if (early.epoch() == epoch) takeUpEarlyGrant();
        boolean petitioning = petition.step(now);
        boolean marked = log.markedEpoch() == epoch;
        if (!reunion.step(now, marked) && !petitioning) rollCall.close();
        if (degraded != (marked || current.unconfirmed())) degraded = !degraded;
        if (loop.isDue(remindAt, now)) passOn(now);
    }

    public void reachabilityChanged(long member) {
        if (!history.configuration().voters().hasActiveWitness()) return;
        rollCall.forget(member);
        informed.remove(member);
        remindSoon();
    }

    /** Reads a message about grants or a roll call, and returns what acts on it. */
    public Runnable decode(Message kind, long from, Decoder in) {
        if (kind == Message.ROLL_CALL || kind == Message.ROLL_ANSWER) return rollCall.decode(kind, from, in);
        if (kind == Message.ASK_WITNESS) throw new MalformedException("it takes this member for a witness");
        Grant grant = Grant.read(in);
        boolean wantsAnswer = kind == Message.GRANT && in.bool();
        return () -> {
            if (grant.epoch() > Math.max(early.epoch(), history.configuration().epoch())) early = grant;
            if (!learn(grant)) return;
            informed.add(from);
            if (wantsAnswer) tell(from, false);
        };
    }

    /** Returns whether the grant is for the present epoch. */
    private boolean learn(Grant grant) {
        List<Long> half = grant.halfIn(history.configuration());
        if (half.isEmpty() || grant.epoch() < log.markedEpoch()) return false;
        enterEpoch();
        List<Long> known = role.grantedHalf();
        if (known.equals(half)) return true;
        if (!known.isEmpty()) throw new InvariantViolation("an epoch has two grants", epoch, known, half);
        log.save(grant);
        role.setGrant(grant);
        degraded = true;
        dropCore.run();
        remindSoon();
        loop.count("witness.grant_learned");
        // With thousands of groups, one lost site would fill the log.
        if (loop.isCrowded()) LOG.debug("{} is degraded: {}", loop.label(), describe());
        else LOG.warn("{} is degraded: {}", loop.label(), describe());
        return true;
    }

    /** The witness tells of its grants when a link opens, which may have been before this replica was there to listen. */
    private void enquire(long witness) {
        enquired = true;
        outbox.send(witness, Message.ASK_WITNESS, Grant.NONE::write);
    }

    private void takeUpEarlyGrant() {
        learn(early);
        early = Grant.NONE;
        loop.wake();
    }

    private List<String> halfByName() {
        return role.grantedHalf().stream().map(peers::nameOf).toList();
    }

    private void enterEpoch() {
        if (epoch == history.configuration().epoch()) return;
        epoch = history.configuration().epoch();
        informed.clear();
        rollCall.close();
        remindSoon();
    }

    private void remindSoon() {
        remindAt = 0;
        reminderNanos = FIRST_REMINDER_NANOS;
    }

    private void passOn(long now) {
        remindAt = Host.NEVER;
        if (role.grantedHalf().isEmpty()) return;
        for (long member : peers.reachable()) {
            if (informed.contains(member) || !history.configuration().includes(member)) continue;
            tell(member, true);
            remindAt = now + loop.unhurried(reminderNanos);
        }
        reminderNanos = Math.min(2 * reminderNanos, LAST_REMINDER_NANOS);
        loop.wakeBy(remindAt);
    }

    private void tell(long member, boolean wantsAnswer) {
        Grant grant = log.grant();
        outbox.send(member, Message.GRANT, out -> {
            grant.write(out);
            out.bool(wantsAnswer);
        });
    }
}
