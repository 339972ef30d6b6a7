package io.hedgerow.internal.group.order;

import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.base.Progress;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.base.VotingRight;
import io.hedgerow.internal.group.read.Reads;
import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.wire.Decoder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Starts, feeds and drops the consensus core. It belongs to the loop, and keeps two rules:
 *
 * <ul>
 *   <li>The core belongs to the history's epoch, and has been told of every decision since it started. A seal or a
 *       snapshot therefore drops it, and with it whatever it decided beyond the prefix.
 *   <li>A core runs only while this replica has the {@link VotingRight}. Until then it follows as a learner does.
 * </ul>
 */
public final class CoreRunner implements Sequencer.Decider {
    private final ReplicaLoop loop;
    private final History history;
    private final GroupLog log;
    private final Role role;
    private final VotingRight right;
    private final Progress progress;
    private final Reads reads;
    private final FetchedDecisions fetched;
    private final Limits limits;
    private final Supplier<CoreHost<?>> newHost;
    private @Nullable CoreHost<?> host;
    private long favourVersion;

    public CoreRunner(
            ReplicaLoop loop,
            History history,
            GroupLog log,
            Role role,
            VotingRight right,
            Progress progress,
            Reads reads,
            FetchedDecisions fetched,
            Limits limits,
            Supplier<CoreHost<?>> newHost) {
        this.loop = loop;
        this.history = history;
        this.log = log;
        this.role = role;
        this.right = right;
        this.progress = progress;
        this.reads = reads;
        this.fetched = fetched;
        this.limits = limits;
        this.newHost = newHost;
    }

    /** Gives the core what it sent to itself, and its wake-up if that is due. */
    public void deliver(long now) {
        CoreHost<?> running = awake();
        if (running != null) running.deliver(now);
    }

    /** Drops a core that may no longer run, and starts one that may. */
    public void startOrStop() {
        abstainIfDoubted();
        if (host != null || !right.mayVote()) return;
        log.votes.enter(history.configuration().epoch());
        favourVersion = history.favour().version();
        host = newHost.get();
        role.setCore(host.core());
        progress.greetAll(true);
    }

    public void abstainIfDoubted() {
        if (host != null && right.isDoubted()) drop();
    }

    /** Lets the core act on all that this step has given it, and returns whether it has sent itself anything. */
    public boolean flush() {
        CoreHost<?> running = awake();
        if (running == null) return false;
        running.core().flush();
        return running.hasMail();
    }

    public long wakeTime() {
        CoreHost<?> running = awake();
        return running == null ? Host.NEVER : running.wakeTime();
    }

    /** What the core has decided beyond the prefix, if one runs. */
    public @Nullable DecidedSlots decidedSlots() {
        return host == null ? null : host.decidedSlots();
    }

    /**
     * Reads a {@link Message#CORE}, and returns what acts on it. A core hears only its own epoch, since a vote cast among
     * other voters or under another protocol could complete a quorum that never was.
     */
    public Runnable decode(long from, long theirPrefix, Decoder in) {
        if (in.varint() != history.configuration().epoch()) return () -> reconcile(from, theirPrefix);
        return host == null || isSwamped(host) ? () -> loop.count("message.shed") : host.decode(from, in);
    }

    @Override
    public @Nullable Decision next(long prefix) {
        return host == null ? null : host.decidedSlots().next(prefix);
    }

    @Override
    public void learned(Decision decision, boolean sealed) {
        if (host != null) host.decidedSlots().learned(decision);
        if (sealed) {
            loop.count("epoch.sealed");
            drop();
        } else if (host != null) {
            host.core().learned(decision.slot(), decision.value());
            if (history.favour().version() != favourVersion) leadIfFavoured();
        }
    }

    @Override
    public void drop() {
        stop();
        reads.restart();
    }

    public void stop() {
        host = null;
        role.setCore(null);
    }

    private void leadIfFavoured() {
        favourVersion = history.favour().version();
        Core<?> core = role.votingCore();
        if (core != null && history.favour().member() == role.self()) core.transferLeadership(role.self());
    }

    /** The two are in different epochs, so one of them must catch up. */
    private void reconcile(long member, long theirPrefix) {
        if (theirPrefix < history.prefix()) progress.tell(member);
        else fetched.setUrgent(true);
    }

    /**
     * Whether votes must be refused to keep memory bounded. That is always safe. It is also live, since the disk drains
     * by itself, and a replica that is behind gets on by catching up.
     */
    private boolean isSwamped(CoreHost<?> running) {
        return log.isCongested() || mustCatchUpFirst(running);
    }

    /**
     * The core, unless it may hear no answers until this replica has caught up. Its repeats would then achieve nothing,
     * and on a slow link they would keep the request to catch up waiting for ever.
     */
    private @Nullable CoreHost<?> awake() {
        return host == null || mustCatchUpFirst(host) ? null : host;
    }

    private boolean mustCatchUpFirst(CoreHost<?> running) {
        boolean holdsTooMuch = log.holdsTooManyVotes() || running.decidedSlots().sizeBytes() > limits.undecidedBytes();
        return holdsTooMuch && progress.furthest() > history.prefix();
    }
}
