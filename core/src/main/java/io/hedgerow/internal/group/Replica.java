package io.hedgerow.internal.group;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.checkpoint.Checkpoints;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.apply.ApplyPace;
import io.hedgerow.internal.group.apply.ApplyWorker;
import io.hedgerow.internal.group.apply.HaltNote;
import io.hedgerow.internal.group.base.Companions;
import io.hedgerow.internal.group.base.DiskTrouble;
import io.hedgerow.internal.group.base.Outbox;
import io.hedgerow.internal.group.base.Progress;
import io.hedgerow.internal.group.base.Replay;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.group.base.Route;
import io.hedgerow.internal.group.base.VotingRight;
import io.hedgerow.internal.group.compare.DivergenceCheck;
import io.hedgerow.internal.group.context.GroupState;
import io.hedgerow.internal.group.events.EventLog;
import io.hedgerow.internal.group.events.EventReads;
import io.hedgerow.internal.group.intake.HeldResults;
import io.hedgerow.internal.group.intake.Intake;
import io.hedgerow.internal.group.intake.OpenCalls;
import io.hedgerow.internal.group.lease.MasterHandle;
import io.hedgerow.internal.group.lease.Mastership;
import io.hedgerow.internal.group.members.Grants;
import io.hedgerow.internal.group.members.Readmission;
import io.hedgerow.internal.group.members.Reconfigurer;
import io.hedgerow.internal.group.order.CoreHost;
import io.hedgerow.internal.group.order.CoreRunner;
import io.hedgerow.internal.group.order.Delivery;
import io.hedgerow.internal.group.order.EarlyCommit;
import io.hedgerow.internal.group.order.FetchedDecisions;
import io.hedgerow.internal.group.order.Sequencer;
import io.hedgerow.internal.group.propose.Controls;
import io.hedgerow.internal.group.propose.Footprints;
import io.hedgerow.internal.group.propose.Stamper;
import io.hedgerow.internal.group.propose.Submitter;
import io.hedgerow.internal.group.propose.Window;
import io.hedgerow.internal.group.read.Reads;
import io.hedgerow.internal.group.skip.SkipAnswers;
import io.hedgerow.internal.group.stamp.GroupClock;
import io.hedgerow.internal.group.stamp.Stamps;
import io.hedgerow.internal.group.stamp.TimerFiring;
import io.hedgerow.internal.group.stamp.VersionPoll;
import io.hedgerow.internal.group.transfer.CatchUp;
import io.hedgerow.internal.group.transfer.Exports;
import io.hedgerow.internal.group.transfer.Newsfeed;
import io.hedgerow.internal.group.transfer.Scrutiny;
import io.hedgerow.internal.group.transfer.SnapshotWriting;
import io.hedgerow.internal.group.transfer.Snapshots;
import io.hedgerow.internal.group.transfer.Trimming;
import io.hedgerow.internal.group.transfer.Uploads;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Entry;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.Journal;
import io.hedgerow.internal.storage.Retention;
import io.hedgerow.internal.storage.SnapshotStore;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Levels;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One group on one member. It builds the parts, hands them their messages, and says in which order they {@linkplain #step
 * step}. No part knows this class. It belongs to its shard's loop.
 *
 * <p>A command goes from the {@link Intake} to the {@link Submitter}, along the {@link Route} to a core, and comes back
 * through the {@link Sequencer} to the {@link Applier}.
 */
public final class Replica {
    final Definition definition;
    final ReplicaLoop loop;
    final History history;
    final Companions peers;
    final GroupLog log;
    final Role role;
    final Replay replay;
    final VotingRight right;
    final Progress progress;
    final Intake intake;
    final Applier applier;
    final Controls controls;
    final DivergenceCheck divergence;
    final Snapshots snapshots;
    final CatchUp catchUp;
    final Reconfigurer reconfigurer;
    final Grants grants;
    final SkipAnswers skipAnswers;
    final GroupClock clock;
    final EventReads events;
    final Exports exports;
    private final Trust trust;
    private final Outbox outbox;
    private final Route route;
    private final OpenCalls calls;
    final Submitter submitter;
    private final Checkpoints checkpoints;
    private final EarlyCommit earlyCommit;
    private final Mastership mastership;
    private final Reads reads;
    private final FetchedDecisions fetched = new FetchedDecisions();
    private final CoreRunner cores;
    private final Sequencer sequencer;
    private final Uploads uploads;
    private final Newsfeed newsfeed;
    private final Readmission readmission;
    private final Trimming trimming;
    private final VersionPoll versions;
    private final TimerFiring timers;
    private final LeaderNews leaderNews;
    private final LongConsumer companionChanged = this::reachabilityChanged;
    private final Dispatcher dispatcher;
    private volatile Configuration published;
    private @Nullable CompletableFuture<Void> machinesClosed;

    /** Each part is built after all that it uses. The few calls that go the other way pass through this class. */
    Replica(
            Services node,
            Definition definition,
            GroupLog log,
            List<Long> snapshotFiles,
            MasterHandle master,
            HaltNote haltNote,
            Runnable onHalt,
            Consumer<DiskTrouble> onDiskTrouble) {
        this.definition = definition;
        this.log = log;
        trust = node.trust();
        Environment environment = node.environment();
        GroupOptions options = definition.options();
        Limits limits = node.limits();
        Meters meters = node.meters();
        long id = definition.id();

        loop = new ReplicaLoop(
                environment.loop(), node.turn(), node.crowd(), meters, definition.name(), this::step, why -> {
                    stop(why);
                    onHalt.run();
                });
        Consumer<DiskTrouble> troubles = trouble -> loop.post(() -> onDiskTrouble.accept(trouble));
        checkpoints = new Checkpoints(environment.disk(), id);
        history = new History(node.algorithms(), definition.first(), 0, 0);
        published = definition.first();
        peers = new Companions(node.peers(), loop, history, id);
        outbox = new Outbox(loop, history, peers, id);
        role = new Role(history, peers, id, node.incarnations().getAsLong());
        role.joinAt(definition.joinedAt(peers.self()));
        replay = new Replay(history, log, role);
        right = new VotingRight(history, log, role, replay, trust);
        route = new Route(loop, history, peers, outbox, role, log);
        progress = new Progress(loop, history, peers, outbox, role, options.leaseReads());

        ApplyPace pace = new ApplyPace(environment.loop());
        HeldResults results = new HeldResults(loop, options.leaseReads());
        intake = newIntake(node, pace);
        Journal journal = node.journal();
        calls = new OpenCalls(loop, intake, environment.callbacks(), () -> loop.label() + ": " + journal.whyLate());
        GroupState state = new GroupState(new EventLog(node.capacity().events.newShare()));
        clock = new GroupClock(history, peers, role, node.clock(), state);
        versions = new VersionPoll(loop, history, peers, outbox, role, clock, state);
        timers = new TimerFiring(loop, role, replay, clock, state.timers, intake);
        events = new EventReads(loop, intake, state.events::latest);
        ApplyWorker worker = new ApplyWorker(
                loop,
                definition,
                role.incarnation(),
                haltNote,
                state,
                pace,
                intake,
                results,
                meters,
                this::preserve,
                troubles);
        applier = newApplier(node, worker);
        divergence = new DivergenceCheck(
                loop, history, peers, outbox, replay, applier, calls, definition, this::takeSnapshot);

        controls = new Controls(loop, role, route);
        submitter = newSubmitter(node);
        earlyCommit = new EarlyCommit(history, role, submitter, controls, applier, options.outOfOrderCommit());
        exports = new Exports(loop, history, applier, earlyCommit);
        mastership = newMastership(results, master);
        reads = newReads();

        cores = newCoreRunner(node);
        Delivery delivery = new Delivery(loop, applier, submitter, controls, earlyCommit);
        sequencer = new Sequencer(history, fetched, cores, this::record, delivery, this::mustHoldPrefix);

        SnapshotStore store = SnapshotStore.of(id, environment);
        snapshots = newSnapshots(node, new SnapshotWriting(loop, store, applier, meters, troubles), snapshotFiles);
        catchUp = newCatchUp(node, store);
        uploads = newUploads(store, limits);
        newsfeed = new Newsfeed(loop, history, peers, outbox, role, progress, limits);
        trimming = new Trimming(loop, history, log, replay, snapshots, uploads, limits);
        readmission =
                new Readmission(loop, history, log, journal, role, replay, right, trust, progress, submitter, controls);
        reconfigurer =
                new Reconfigurer(loop, history, peers, role, replay, trust, progress, controls, definition.isPlaced());
        leaderNews = new LeaderNews(loop, history, peers, role, meters);
        skipAnswers = new SkipAnswers(loop, history, outbox, role, replay, applier, submitter, earlyCommit);
        grants = new Grants(loop, history, peers, outbox, role, route, progress, controls, log.grant, cores::drop);
        dispatcher = new Dispatcher(
                loop,
                peers,
                newsfeed,
                progress,
                cores,
                route,
                reads,
                uploads,
                catchUp,
                divergence,
                versions,
                skipAnswers,
                grants);
    }

    void start(List<Supplier<StateMachine>> machines, Scrutiny scrutiny) {
        applier.open(machines, checkpoints);
        applier.skip(definition.skips());
        snapshots.load(scrutiny);
        peers.register();
        progress.greetAll(false);
        loop.wake();
    }

    /**
     * Takes a message from another member's replica. Nothing is taken from one whose history is known to differ.
     *
     * @throws MalformedException if it cannot be decoded. Nothing has acted on it then, so it costs the connection and never
     *     halts the group.
     */
    public void receive(long from, Decoder in) {
        dispatcher.receive(from, in);
    }

    public void reachabilityChanged(long member) {
        loop.run(() -> {
            grants.reachabilityChanged(member);
            if (member == history.configuration().voters().witness()) return;
            progress.reachabilityChanged(member);
            newsfeed.reachabilityChanged(member);
            divergence.reachabilityChanged(member);
            versions.reachabilityChanged(member);
            Core<?> core = role.core();
            if (core != null) core.reachabilityChanged(member);
        });
    }

    /** Takes in that the member has become doubted, or may begin to vote. */
    public void trustChanged() {
        loop.run(cores::abstainIfDoubted);
    }

    /** Whether this replica no longer stands in the way of clearing the member's doubt. */
    public boolean isCleared() {
        return readmission.isCleared();
    }

    /** Takes in that the cluster's format level has risen. */
    public void levelRaised() {
        loop.wake();
    }

    public void follow(Plan plan) {
        reconfigurer.follow(plan);
        peers.follow(plan);
        if (isStopped()) peers.register(); // it takes no step, and must still reach the others about a skip
        loop.wake();
    }

    /** Whether this replica takes its full part, in a group that has the members that the directory wants. */
    public boolean isSettled() {
        return role.core() != null && reconfigurer.isSettled() && !grants.isDegraded();
    }

    /** Whether the group may depend on one half of its voters; for any thread. */
    public boolean isDegraded() {
        return grants.isDegraded();
    }

    Configuration configuration() {
        return history.configuration();
    }

    /** Rejects a switch of protocol that the format level or the group's quorums cannot bear. */
    void checkSwitch(Protocol next) {
        definition.checkSwitch(next, peers.agreedLevel(), configuration().voters().witness() != Host.NOBODY);
    }

    /** For any thread. */
    public long group() {
        return definition.id();
    }

    /** The size of the last snapshot, with its checkpoints. */
    public long stateBytes() {
        return snapshots.stateBytes();
    }

    /** The configuration as of the last step; for any thread. */
    public Configuration lastConfiguration() {
        return published;
    }

    /** How many slots the member was behind this one when last heard. */
    public long lagOf(long member) {
        return progress.lagOf(member);
    }

    public Retention.Tenant trimming() {
        return trimming;
    }

    /** Ends all calls and all activity. The future completes once the state machines are closed. */
    public CompletableFuture<Void> stop(String why) {
        if (machinesClosed != null) return machinesClosed;
        // An error may have cut an earlier attempt short, so all of this can be repeated.
        loop.stop(why);
        cores.stop();
        mastership.stop();
        calls.stop(why);
        events.stop();
        exports.stop();
        if (!loop.fuse().isBlown()) {
            catchUp.stop();
            uploads.stop();
        }
        machinesClosed = applier.stop();
        return machinesClosed;
    }

    public boolean isStopped() {
        return loop.isStopped();
    }

    @Nullable
    String whyNotServing() {
        return isStopped() ? loop.whyStopped() : divergence.suspension();
    }

    @Override
    public String toString() {
        return loop.label();
    }

    private void step(long now) {
        // 1. Take in what was decided, since all the rest judges by the history. That may have ended the epoch,
        // or shown that another run of this member has taken over, so only then is it known which core may run.
        cores.deliver(now);
        sequencer.step();
        if (!published.equals(history.configuration())) published = history.configuration();
        if (submitter.isSuperseded()) trust.superseded(history.incarnationOf(role.self()));
        cores.startOrStop();
        route.step();

        // 2. Settle whether this replica may serve and be master, before anything is asked or answered in that name.
        divergence.step(now);
        mastership.step(now);

        // 3. Ask for more, and flush the core once, so that one message to each member carries it all. Control commands
        // go first, or a lease could run out behind users' batches. Timers and subscribers make calls as users do.
        controls.step(now);
        versions.step(now);
        timers.step(now);
        events.step(now);
        submitter.step(now);
        reads.step(now);
        calls.forgetTaken();
        if (cores.flush() || sequencer.canGoOn()) loop.wake();

        // 4. Upkeep. Nobody's command waits for it, so it comes after the core's messages are on their way.
        peers.step(now, companionChanged);
        newsfeed.step(now);
        progress.step(now);
        catchUp.step(now);
        uploads.step(now);
        snapshots.step(now);
        readmission.step(now);
        reconfigurer.step(now);
        grants.step(now);
        calls.step(now);
        if (definition.id() != Definition.DIRECTORY) leaderNews.step();

        // 5. Offer batches early only now that queries and snapshots have had the state of the prefix, and then give
        // the apply thread all its work at once.
        earlyCommit.step(cores.decidedSlots());
        applier.flush();
        loop.wakeBy(cores.wakeTime());
    }

    private Intake newIntake(Services node, ApplyPace pace) {
        long id = definition.id();
        return new Intake(
                loop,
                node.callLimitsOf(id),
                node.callBudgetOf(id),
                node.environment().callbacks(),
                node.meters(),
                pace::commandsPerSecond);
    }

    private Applier newApplier(Services node, ApplyWorker worker) {
        long id = definition.id();
        return new Applier(
                loop,
                history,
                worker,
                node.applyThreadOf(id),
                () -> node.handovers().to(node.environment().diskApplier(id)),
                node.capacity().unapplied,
                this::stateReplaced);
    }

    private Uploads newUploads(SnapshotStore store, Limits limits) {
        return new Uploads(
                loop,
                history,
                peers,
                outbox,
                log,
                progress,
                snapshots,
                divergence,
                applier.trail(),
                exports,
                store,
                limits);
    }

    private Submitter newSubmitter(Services node) {
        Window window = new Window(loop, history, role, node.limits(), node.window(), node.journal()::quickSyncNanos);
        Stamper stamper = definition.id() == Definition.DIRECTORY ? Stamper.NONE : new Stamps(clock, versions);
        Footprints footprints = definition.options().outOfOrderCommit() ? applier::findFootprint : null;
        return new Submitter(
                loop,
                history,
                role,
                replay,
                trust,
                route,
                calls,
                window,
                stamper,
                footprints,
                node.incarnations(),
                node.meters());
    }

    private Reads newReads() {
        return new Reads(
                loop,
                history,
                outbox,
                role,
                replay,
                route,
                calls,
                mastership::mayReadAlone,
                earlyCommit::runsQueriesInTurn,
                earlyCommit::answer);
    }

    private Mastership newMastership(HeldResults results, MasterHandle master) {
        return new Mastership(
                loop,
                history,
                peers,
                role,
                replay,
                right,
                progress,
                controls,
                results,
                master,
                divergence::isSuspect,
                definition.options());
    }

    private Snapshots newSnapshots(Services node, SnapshotWriting writing, List<Long> snapshotFiles) {
        return new Snapshots(
                loop,
                history,
                log,
                replay,
                applier,
                earlyCommit,
                sequencer,
                divergence,
                writing,
                node.environment().random()::nextLong,
                () -> peers.agreedLevel() >= Levels.SECOND,
                node.limits(),
                snapshotFiles);
    }

    private CatchUp newCatchUp(Services node, SnapshotStore store) {
        return new CatchUp(
                loop,
                history,
                peers,
                outbox,
                log,
                role,
                replay,
                progress,
                fetched,
                divergence,
                snapshots,
                applier::isCongested,
                store,
                node.capacity(),
                node.limits());
    }

    private CoreRunner newCoreRunner(Services node) {
        return new CoreRunner(
                loop, history, log, role, right, progress, reads, fetched, node.limits(), () -> newHost(node));
    }

    private CoreHost<?> newHost(Services node) {
        return new CoreHost<>(
                loop,
                history,
                peers,
                outbox,
                role,
                log.votes,
                progress,
                reads,
                fetched,
                node.window()::isCrowded,
                node.environment().random(),
                node.tuning(),
                definition.options().outOfOrderCommit(),
                node.incarnations().getAsLong(),
                history.epoch());
    }

    private void record(Entry entry) {
        log.append(entry);
        newsfeed.add(entry.decision());
    }

    private boolean mustHoldPrefix() {
        return divergence.isAdopting() || applier.isCongested();
    }

    private void stateReplaced() {
        divergence.stateReplaced();
    }

    private void takeSnapshot() {
        snapshots.renew();
    }

    private void preserve(long position) {
        snapshots.preserve(position);
    }
}
