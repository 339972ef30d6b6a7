package io.hedgerow.internal.group;

import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.env.Callbacks;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.settings.Limits;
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
 * <p>A command goes from the {@link Intake} to the {@link Submitter}, along the {@link Route} to a core, and comes back
 * through the {@link Sequencer} to the {@link Applier}.
 */
public final class Replica {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);

    final Services services;
    final Definition definition;
    final long incarnation;
    final GroupLog log;
    final Intake intake;
    final Submitter submitter;
    final Route route;
    final Sequencer sequencer;
    final Applier applier;
    final Deadlines deadlines;
    final Controls controls;
    final Reads reads;
    final Progress progress;
    final CatchUp catchUp;
    final Uploads uploads;
    final Snapshots snapshots;
    final Overtaker overtaker;
    final Mastership mastership;
    final CrossCheck crossCheck;
    final Takeover takeover;
    final SkipWitness skipWitness;
    final Readmission readmission;
    private final Inbox inbox;
    private final Reconfigurer reconfigurer;
    private final Alarm alarm;
    private final Runnable onHalt;
    private final Runnable step = this::step;
    private final Runnable wake = this::wake;

    private boolean awake;
    private long nextStepAt = Host.NEVER;
    private volatile @Nullable String stopped;
    private @Nullable CompletableFuture<Void> machinesClosed;

    Replica(
            Services services,
            Definition definition,
            GroupLog log,
            List<Long> snapshotFiles,
            MasterHandle master,
            HaltNote haltNote,
            Runnable onHalt) {
        this.services = services;
        this.onHalt = onHalt;
        this.definition = definition;
        this.log = log;
        incarnation = services.incarnations().getAsLong();
        sequencer = new Sequencer(this, new History(services.algorithms(), definition.first(), 0, 0));
        alarm = new Alarm(services.loop(), wake);
        // The directory has a budget and a thread apart from users' groups, so that their overload cannot starve it.
        boolean directory = definition.id() == Definition.DIRECTORY;
        Environment environment = services.environment();
        Capacity capacity = services.capacity();
        Limits limits = directory ? services.limits().forDirectory() : services.limits();
        intake = new Intake(this, limits, directory ? capacity.controlCalls : capacity.calls);
        applier = new Applier(
                this, directory ? environment.fileWorker() : environment.applier(definition.id()), haltNote);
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
        readmission = new Readmission(this);
        crossCheck = new CrossCheck(this);
        takeover = new Takeover(this);
        skipWitness = new SkipWitness(this);
        inbox = new Inbox(this);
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
        inbox.receive(from, in);
    }

    public void reachabilityChanged(long member) {
        run(() -> {
            if (peers().reachable(member)) progress.greet(member, false);
            else progress.forget(member);
            crossCheck.reachabilityChanged(member);
            Core<?> core = core();
            if (core != null) core.reachabilityChanged(member);
        });
    }

    /** Takes in that the member has become doubted, or may begin to vote. */
    public void trustChanged() {
        run(sequencer::abstainIfDoubted);
    }

    /** Whether this replica no longer stands in the way of clearing the member's doubt. */
    public boolean isCleared() {
        return readmission.isCleared();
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
        return core() != null && reconfigurer.isSettled();
    }

    public Configuration configuration() {
        return history().configuration();
    }

    /** Whether this replica has got back to where it was before it was last stopped. */
    boolean isReplayed() {
        return snapshots.isLoaded() && history().prefix() >= log.reach();
    }

    /** How many slots the member was behind this one when last heard. */
    public long lagOf(long member) {
        long theirs = progress.prefixOf(member);
        return theirs < 0 ? 0 : Math.max(0, history().prefix() - theirs);
    }

    /** Ends all calls and all activity. The future completes once the state machines are closed. */
    public CompletableFuture<Void> stop(String why) {
        if (machinesClosed != null) return machinesClosed;
        // An error may have cut an earlier attempt short, so all of this can be repeated.
        if (stopped == null) stopped = why;
        sequencer.stop();
        mastership.stop();
        intake.stop(why);
        deadlines.stop(why);
        if (!fuse().isBlown()) {
            alarm.cancel();
            catchUp.stop();
            uploads.stop();
        }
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
        if (!isStopped()) sendEvenIfStopped(member, kind, fields);
    }

    void sendEvenIfStopped(long member, Message kind, Consumer<Encoder> fields) {
        peers().send(member, id(), out -> {
            out.u8(Message.ALL.indexOf(kind))
                    .varint(history().prefix())
                    .i64(history().checksum());
            fields.accept(out);
        });
    }

    /** The member that should lead and be master: the one favoured, or else the one whose turn this group is. */
    long preferredMember() {
        List<Long> voters = configuration().voters().members();
        long favoured = history().favour().member();
        long first = voters.contains(favoured) ? favoured : voters.get((int) (id() % voters.size()));
        if (peers().reachable(first)) return first;
        List<Long> present = voters.stream().filter(peers()::reachable).toList();
        return present.isEmpty() ? first : present.get((int) (id() / voters.size() % present.size()));
    }

    long leader() {
        Core<?> own = route.votingCore();
        long leader = own != null ? own.leader() : progress.reportedLeader();
        return leader != Host.NOBODY ? leader : preferredMember();
    }

    long id() {
        return definition.id();
    }

    History history() {
        return sequencer.history();
    }

    /** The running core, which a learner has too. */
    @Nullable
    Core<?> core() {
        CoreHost<?> host = sequencer.host();
        return host == null ? null : host.core();
    }

    /** Whether this very replica made a batch, and so may have callers who wait for it. */
    boolean isOwn(BatchId id) {
        return id.origin() == self()
                && id.incarnation() == (Control.isControl(id) ? incarnation : submitter.incarnation());
    }

    public boolean isStopped() {
        return stopped != null;
    }

    @Nullable
    String whyStopped() {
        return stopped;
    }

    @Nullable
    String whyNotServing() {
        return stopped != null ? stopped : crossCheck.suspension();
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

    Fuse fuse() {
        return services.loop().fuse();
    }

    Callbacks callbacks() {
        return services.environment().callbacks();
    }

    void count(String event) {
        services.meters().count(event);
    }

    private void step() {
        awake = false;
        if (isStopped()) return;
        try {
            long now = now();
            nextStepAt = Host.NEVER;
            // First take in what was decided, then ask for more, so that the core sends it all in one flush.
            sequencer.step(now);
            route.step();
            crossCheck.step(now);
            mastership.step(now);
            controls.step(now);
            submitter.step(now);
            reads.step(now);
            intake.forgetTaken();
            sequencer.flush();

            progress.step(now);
            catchUp.step(now);
            uploads.step(now);
            snapshots.step(now);
            readmission.step(now);
            reconfigurer.step(now);
            deadlines.step(now);
            overtaker.step();
            applier.flush();
            alarm.set(Math.min(nextStepAt, sequencer.wakeTime()));
        } catch (RuntimeException e) {
            broke(e);
        }
    }

    private void broke(RuntimeException failure) {
        LOG.error("{} broke one of its own rules", this, failure);
        halt(failure.toString());
    }
}
