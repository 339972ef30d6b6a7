package io.hedgerow.internal.group;

import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One group on one member, on the loop. Events only leave their mark and {@link #wake} the replica. At the end of the
 * turn it takes a {@linkplain #step step}, in which each part does whatever has become possible and says when it next
 * needs one. So there is one timer for the whole group, and none when it is idle.
 *
 * <p>A core runs only while this replica remembers every vote that it has cast beyond its prefix. Until then, after a
 * restart or damage, it follows as a learner does.
 */
public final class Replica {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);

    /** What a group that is behind may always hold of slots beyond its prefix, however much the others hold. */
    private static final long FAIR_UNDECIDED_BYTES = 256 << 10;

    final Services services;
    final Definition definition;
    final long incarnation;
    final GroupLog log;
    final Intake intake;
    final Deadlines deadlines;
    final Route route;
    final Controls controls;
    final Reads reads;
    final Progress progress;
    final CatchUp catchUp;
    final Uploads uploads;
    final Snapshots snapshots;
    final Applier applier;
    final Overtaker overtaker;
    final Mastership mastership;
    private final Submitter submitter;
    private final Reconfigurer reconfigurer;
    private final Alarm alarm;
    private final Runnable onHalt;
    private final Runnable step = this::step;
    private final Runnable wake = this::wake;

    private History history;
    private @Nullable CoreHost<?> core;
    private boolean awake;
    private long nextStepAt = Host.NEVER;
    private volatile @Nullable String stopped;
    private CompletableFuture<Void> machinesClosed = CompletableFuture.completedFuture(null);

    Replica(
            Services services,
            Definition definition,
            GroupLog log,
            List<Long> snapshotFiles,
            MasterHandle master,
            Runnable onHalt) {
        this.services = services;
        this.onHalt = onHalt;
        this.definition = definition;
        this.log = log;
        incarnation = services.incarnations().getAsLong();
        history = new History(services.algorithms(), definition.first(), 0, 0);
        alarm = new Alarm(services.loop(), wake);
        // The directory has a budget and a thread apart from users' groups, so that their overload cannot starve it.
        boolean directory = definition.id() == Definition.DIRECTORY;
        Environment environment = services.environment();
        Capacity capacity = services.capacity();
        Limits limits = directory ? services.limits().forDirectory() : services.limits();
        intake = new Intake(this, limits, directory ? capacity.controlCalls : capacity.calls);
        applier = new Applier(this, directory ? environment.fileWorker() : environment.applier(definition.id()));
        overtaker = new Overtaker(this, definition.options().outOfOrderCommit());
        deadlines = new Deadlines(this);
        route = new Route(this);
        controls = new Controls(this);
        reads = new Reads(this);
        progress = new Progress(this);
        catchUp = new CatchUp(this);
        uploads = new Uploads(this);
        snapshots = new Snapshots(this, snapshotFiles);
        mastership = new Mastership(this, definition.options(), master);
        submitter = new Submitter(this);
        reconfigurer = new Reconfigurer(this);
    }

    void start(List<Supplier<StateMachine>> machines) {
        applier.open(machines);
        applier.skip(definition.skips());
        snapshots.load();
        for (long member : peers().reachable()) progress.greet(member, false);
        wake();
    }

    /**
     * Takes a message from another member's replica.
     *
     * @throws MalformedException if it cannot be decoded, in which case nothing has acted on it
     */
    public void receive(long from, Decoder in) {
        if (isStopped()) return;
        Message kind = in.choice(Message.ALL);
        long prefix = in.varint();
        long checksum = in.i64();
        Runnable action = decode(from, kind, prefix, in);
        run(() -> {
            if (progress.heard(from, prefix, checksum)) action.run();
        });
    }

    public void reachabilityChanged(long member) {
        run(() -> {
            if (peers().reachable(member)) progress.greet(member, false);
            else progress.forget(member);
            if (core != null) core.core().reachabilityChanged(member);
        });
    }

    public void follow(Plan plan) {
        reconfigurer.follow(plan);
        wake();
    }

    @Nullable
    Plan plan() {
        return reconfigurer.plan();
    }

    /** Whether this replica takes its full part, in a group that has the members that the directory wants. */
    public boolean isSettled() {
        return core != null && reconfigurer.isSettled();
    }

    public Configuration configuration() {
        return history.configuration();
    }

    /** Whether this replica has got back to where it was before it was last stopped. */
    public boolean isReplayed() {
        return snapshots.isLoaded() && history.prefix() >= log.reach();
    }

    /** How many slots the member was behind this one when last heard. */
    public long lagOf(long member) {
        long theirs = progress.prefixOf(member);
        return theirs < 0 ? 0 : Math.max(0, history.prefix() - theirs);
    }

    /** Ends all calls and all activity. The future completes once the state machines are closed. */
    public CompletableFuture<Void> stop(String why) {
        if (isStopped()) return machinesClosed;
        stopped = why;
        core = null;
        alarm.cancel();
        intake.stop(why);
        deadlines.stop(why);
        catchUp.stop();
        uploads.stop();
        mastership.stop();
        machinesClosed = applier.stop();
        return machinesClosed;
    }

    @Override
    public String toString() {
        return "group '" + definition.name() + "'";
    }

    void halt(String why) {
        if (isStopped()) return;
        LOG.error("{} has halted on this member: {}", this, why);
        count("replica.halted");
        stop(this + " has halted on this member: " + why);
        onHalt.run();
    }

    /** Runs an event and then a step. A broken invariant halts this group alone. */
    void run(Runnable event) {
        if (isStopped()) return;
        try {
            event.run();
            wake();
        } catch (RuntimeException e) {
            broke(e);
        }
    }

    /** Runs an event on the loop, from any thread. */
    void post(Runnable event) {
        services.loop().execute(() -> run(event));
    }

    void post(Runnable event, Runnable ifStopped) {
        services.loop().execute(() -> {
            if (isStopped()) ifStopped.run();
            else run(event);
        });
    }

    void wake() {
        if (awake) return;
        awake = true;
        services.turn().add(step);
    }

    void wakeFromOutside() {
        services.loop().execute(wake);
    }

    /** Asks, from inside a step, for another by this time. */
    void wakeBy(long time) {
        nextStepAt = Math.min(nextStepAt, time);
    }

    /** Whether the time has come. If not, there will be a step when it has. */
    boolean isDue(long time, long now) {
        if (time > now) wakeBy(time);
        return time <= now;
    }

    void send(long member, Message kind, Consumer<Encoder> fields) {
        if (isStopped()) return;
        peers().send(member, id(), out -> {
            out.u8(Message.ALL.indexOf(kind)).varint(history.prefix()).i64(history.checksum());
            fields.accept(out);
        });
    }

    /** Jumps to a snapshot that is ahead of the prefix. Votes beyond it stay. */
    void install(History image, SnapshotFile file) {
        history = image;
        dropCore();
        applier.restore(file, image.position());
        submitter.snapshotInstalled();
        overtaker.snapshotInstalled();
    }

    /** The member that should lead and be master: the one favoured, or else the one whose turn this group is. */
    long preferredMember() {
        List<Long> voters = configuration().voters().members();
        long favoured = history.favour().member();
        long first = voters.contains(favoured) ? favoured : voters.get((int) (id() % voters.size()));
        if (peers().reachable(first)) return first;
        List<Long> present = voters.stream().filter(peers()::reachable).toList();
        return present.isEmpty() ? first : present.get((int) (id() / voters.size() % present.size()));
    }

    long leader() {
        CoreHost<?> own = route.ownCore();
        long leader = own != null ? own.core().leader() : progress.reportedLeader();
        return leader != Host.NOBODY ? leader : preferredMember();
    }

    long id() {
        return definition.id();
    }

    History history() {
        return history;
    }

    @Nullable
    CoreHost<?> core() {
        return core;
    }

    public boolean isStopped() {
        return stopped != null;
    }

    @Nullable
    String whyStopped() {
        return stopped;
    }

    String whyLate() {
        return this + ": " + services.journal().whyLate();
    }

    long self() {
        return peers().self();
    }

    Peers peers() {
        return services.peers();
    }

    long now() {
        return services.loop().nanoTime();
    }

    Callbacks callbacks() {
        return services.environment().callbacks();
    }

    void count(String event) {
        services.meters().count(event);
    }

    private Runnable decode(long from, Message kind, long prefix, Decoder in) {
        return switch (kind) {
            case CORE -> {
                boolean current = in.varint() == configuration().epoch();
                if (!current) yield () -> tellIfBehind(from, prefix);
                yield core == null || isSwamped() ? () -> count("message.shed") : core.decode(from, in);
            }
            case PROGRESS -> {
                boolean wantsAnswer = in.bool();
                boolean coreStarted = in.bool();
                long leader = in.i64();
                yield () -> progress.onMessage(from, wantsAnswer, coreStarted, leader);
            }
            case FORWARD -> {
                Batch batch = Batch.read(in);
                yield () -> route.onForward(batch);
            }
            case READ_REQUEST, READ_ANSWER -> {
                long asker = in.varint();
                long id = in.varint();
                if (kind == Message.READ_REQUEST) yield () -> reads.onRequest(from, asker, id);
                yield asker == incarnation ? () -> reads.readable(id, prefix) : () -> {};
            }
            case FETCH -> {
                long after = in.varint();
                long chunks = in.varint();
                yield () -> uploads.onFetch(from, after, chunks);
            }
            case DECISIONS -> {
                List<Decision> decisions = in.list(Decision::read);
                yield () -> catchUp.onDecisions(from, decisions);
            }
            case CHUNK_REQUEST -> {
                long slot = in.varint();
                long offset = in.varint();
                long chunks = in.varint();
                yield () -> uploads.onChunkRequest(from, slot, offset, chunks);
            }
            case CHUNK -> {
                long slot = in.varint();
                long size = in.varint();
                long offset = in.varint();
                byte[] bytes = in.bytes();
                yield () -> catchUp.onChunk(from, slot, size, offset, bytes);
            }
            case SNAPSHOT_DAMAGED -> {
                long slot = in.varint();
                yield () -> snapshots.distrust(slot);
            }
        };
    }

    private void tellIfBehind(long member, long theirPrefix) {
        if (theirPrefix < history.prefix()) progress.tell(member);
        else catchUp.hurry();
    }

    /**
     * Whether votes must be refused to keep memory bounded. That is always safe. It is also live, since the disk drains
     * by itself, and a replica that is behind gets on by catching up.
     */
    private boolean isSwamped() {
        if (services.journal().isCongested()) return true;
        boolean holdsTooMuch = (log.pinnedBytes() > FAIR_UNDECIDED_BYTES
                        && services.capacity().undecided.isSpent())
                || (core != null && core.decidedBytes() > services.limits().undecidedBytes());
        return holdsTooMuch && progress.furthest() > history.prefix();
    }

    private void step() {
        awake = false;
        if (isStopped()) return;
        try {
            long now = now();
            nextStepAt = Host.NEVER;
            decide(now);
            progress.step(now);
            catchUp.step(now);
            uploads.step(now);
            snapshots.step(now);
            reconfigurer.step(now);
            deadlines.step(now);
            overtaker.step(submitter);
            applier.flush();
            alarm.set(core == null ? nextStepAt : Math.min(nextStepAt, core.wakeTime()));
        } catch (RuntimeException e) {
            broke(e);
        }
    }

    /** Orders what has been decided, and gives the core what is to be. */
    private void decide(long now) {
        if (core != null) core.deliver(now);
        order();
        if (core == null && mayVote()) startCore();
        route.step();
        mastership.step(now);
        controls.step(now);
        submitter.step(now);
        reads.step(now);
        if (core == null) return;
        core.core().flush();
        if (core.hasMail() || (core.hasNext() && !applier.isCongested())) wake();
    }

    private void order() {
        while (!applier.isCongested()) {
            Decision decision = catchUp.next(history.prefix());
            boolean logged = decision != null && catchUp.isReplaying();
            if (decision == null && core != null) decision = core.next();
            if (decision == null) return;
            advance(decision, logged);
        }
    }

    private void advance(Decision decision, boolean logged) {
        long epoch = configuration().epoch();
        long favour = history.favour().version();
        Entry entry = history.advance(decision);
        if (!logged) log.append(entry);
        snapshots.logged(decision.value().sizeBytes());
        if (core != null) core.learned(decision);
        if (configuration().epoch() != epoch) {
            count("epoch.sealed");
            dropCore();
        } else if (core != null) {
            core.core().learned(decision.slot(), decision.value());
            if (history.favour().version() != favour) leadIfFavoured();
        }
        for (int index = 0; index < entry.batches().size(); index++) {
            Batch batch = entry.batches().get(index);
            BatchId id = batch.id();
            boolean accepted = entry.accepted().get(index);
            boolean mine = id.origin() == self() && id.incarnation() == incarnation;
            if (Control.isControl(id)) {
                if (mine) controls.decided(id, accepted);
            } else {
                Commands callers = mine ? submitter.decided(id, accepted) : null;
                if (accepted) applier.apply(batch, decision.slot(), callers);
                else count("batch.dropped");
            }
        }
    }

    private void leadIfFavoured() {
        CoreHost<?> own = route.ownCore();
        if (own != null && history.favour().member() == self()) own.core().transferLeadership(self());
    }

    private boolean mayVote() {
        return isReplayed()
                && !log.lostVotesBeyond(history.prefix())
                && log.votes.epoch() <= configuration().epoch()
                && configuration().includes(self());
    }

    private void startCore() {
        log.votes.enter(configuration().epoch());
        core = history.epoch().startCore(this);
        for (long member : peers().reachable()) progress.greet(member, true);
    }

    private void dropCore() {
        core = null;
        reads.restart();
    }

    private void broke(RuntimeException failure) {
        LOG.error("{} broke one of its own rules", this, failure);
        halt(failure.toString());
    }
}
