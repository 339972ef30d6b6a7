package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Timer;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.epaxos.Message.About;
import io.hedgerow.internal.epaxos.Message.Accept;
import io.hedgerow.internal.epaxos.Message.Ask;
import io.hedgerow.internal.epaxos.Message.Behind;
import io.hedgerow.internal.epaxos.Message.Commit;
import io.hedgerow.internal.epaxos.Message.DiskProbe;
import io.hedgerow.internal.epaxos.Message.Forward;
import io.hedgerow.internal.epaxos.Message.OutOfReach;
import io.hedgerow.internal.epaxos.Message.Poll;
import io.hedgerow.internal.epaxos.Message.PreAccept;
import io.hedgerow.internal.epaxos.Message.Recover;
import io.hedgerow.internal.epaxos.Message.Validate;

/**
 * One voter's part in EPaxos. The {@link Owner} begins instances, and an {@link OwnerAttempt} commits each. The
 * {@link Acceptor} votes and the {@link Learner} learns. The {@link Watchdog} starts a {@link Recovery} for an instance
 * that stays open. The {@link Graph} finds which committed instances are ready, and the {@link LogBuilder} gives them
 * their slots.
 */
final class EPaxosCore implements Core<Message> {
    private final Rows rows;
    private final Instances instances;
    private final Learner learner;
    private final Acceptor acceptor;
    private final Attempts attempts;
    private final Watchdog watchdog;
    private final LogBuilder log;
    private final Owner owner;
    private final HorizonReads reads;
    private final Timer timer;

    EPaxosCore(Rows rows) {
        this.rows = rows;
        instances = new Instances(rows);
        learner = new Learner(rows, instances, this::onCommitted);
        acceptor = new Acceptor(rows.host, instances, new ConflictFinder(rows, instances), learner);
        attempts = new Attempts(rows, acceptor);
        watchdog = new Watchdog(rows, instances, attempts);
        Graph graph = new Graph(instances, rows.logged.segmentEnd());
        log = new LogBuilder(rows, instances, graph);
        owner = new Owner(rows, instances, graph, attempts);
        reads = new HorizonReads(rows, instances);
        timer = new Timer(rows.host);
    }

    @Override
    public void propose(Batch batch) {
        owner.add(batch, Buckets.ALL);
    }

    @Override
    public void propose(Batch batch, Buckets footprint) {
        owner.add(batch, footprint);
    }

    @Override
    public void requestRead(long id) {
        reads.request(id);
    }

    @Override
    public void receive(long from, Message message) {
        if (!rows.electorate.isVoter(from) || !message.fits(rows.count())) return;
        if (message instanceof About about) receiveAbout(from, about);
        else if (message instanceof Poll poll) reads.receive(from, poll);
        else if (message instanceof Ask ask) learner.onAsk(from, ask);
        else if (message instanceof Forward forward) owner.onForward(forward);
        else if (message instanceof OutOfReach word) watchdog.onOutOfReach(from, word.row());
        else if (message instanceof Behind behind) watchdog.onBehind(behind.logged());
        else if (message instanceof DiskProbe) watchdog.onDiskProbe();
    }

    private void receiveAbout(long from, About message) {
        if (message.id().row() >= rows.count()) return;
        instances.heard(message.id());
        if (message instanceof PreAccept request) acceptor.onPreAccept(from, request);
        else if (message instanceof Commit commit) learner.onCommit(from, commit);
        else if (message instanceof Accept request) acceptor.onAccept(from, request);
        else if (message instanceof Recover request) acceptor.onRecover(from, request);
        else if (message instanceof Validate request) acceptor.onValidate(from, request);
        else attempts.receive(from, message);
    }

    private void onCommitted(Instance instance) {
        log.changed();
        if (instance.isNoOp()) owner.onNoOp(instance.id);
    }

    @Override
    public void learned(long slot, Value value) {
        SlotNote note = rows.logged.latest();
        instances.logged(note.id());
        log.changed();
        owner.learned(value);
        if (note.footprint() == null) owner.onNoOp(note.id());
    }

    @Override
    public void wake() {
        timer.fired();
    }

    @Override
    public void flush() {
        log.flush();
        long due = Math.min(owner.flush(), reads.flush());
        due = Math.min(due, attempts.flush());
        timer.wakeBy(Math.min(due, watchdog.flush()));
    }

    @Override
    public void reachabilityChanged(long member) {
        if (!rows.electorate.isVoter(member)) return;
        watchdog.reachabilityChanged(member);
        if (rows.host.reachable(member)) owner.onReachable(member);
    }

    @Override
    public long leader() {
        return rows.steward();
    }

    @Override
    public void transferLeadership(long target) {
        if (rows.electorate.isVoter(target)) owner.nominate(target);
    }
}
