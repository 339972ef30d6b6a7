package io.hedgerow.internal.group;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.internal.checkpoint.Checkpoints;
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
import io.hedgerow.internal.group.transfer.SnapshotWriting;
import io.hedgerow.internal.group.transfer.Snapshots;
import io.hedgerow.internal.group.transfer.Trimming;
import io.hedgerow.internal.group.transfer.Uploads;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Entry;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.Journal;
import io.hedgerow.internal.storage.SnapshotStore;
import io.hedgerow.internal.wire.Levels;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Builds the parts of one replica. Each is built after all that it uses, and the few calls that go the other way pass
 * through this class. No part knows it.
 */
abstract class ReplicaParts {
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
    final Trust trust;
    private final Outbox outbox;
    final Route route;
    final OpenCalls calls;
    final Submitter submitter;
    final Checkpoints checkpoints;
    final EarlyCommit earlyCommit;
    final Mastership mastership;
    final Reads reads;
    private final FetchedDecisions fetched = new FetchedDecisions();
    final CoreRunner cores;
    final Sequencer sequencer;
    final Uploads uploads;
    final Newsfeed newsfeed;
    final Readmission readmission;
    final Trimming trimming;
    final VersionPoll versions;
    final TimerFiring timers;
    final LeaderNews leaderNews;
    final Dispatcher dispatcher;

    ReplicaParts(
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
        timers = new TimerFiring(loop, role, replay, clock, state.timers, intake, applier::afterApplying);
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
        readmission = newReadmission(journal);
        reconfigurer =
                new Reconfigurer(loop, history, peers, role, replay, trust, progress, controls, definition.isPlaced());
        loop.stopQuietlyIf(reconfigurer::hasLeft);
        leaderNews = new LeaderNews(loop, history, peers, role, meters);
        skipAnswers = new SkipAnswers(
                loop, history, outbox, role, replay, applier, submitter, earlyCommit, route, cores::drop);
        grants = new Grants(loop, history, peers, outbox, role, route, progress, controls, log.grant, cores::drop);
        dispatcher = newDispatcher();
    }

    /** Lets each part do what has become possible. */
    abstract void step(long now);

    abstract CompletableFuture<Void> stop(String why);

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

    private Dispatcher newDispatcher() {
        return new Dispatcher(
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

    private Readmission newReadmission(Journal journal) {
        return new Readmission(loop, history, log, journal, role, replay, right, trust, progress, submitter, controls);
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
                submitter::isSuperseded,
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
