package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.consensus.Timer;
import io.hedgerow.internal.consensus.Value;

/** One member's core. It joins the parts, passes each event to those concerned, and keeps the one timer. */
final class QuePaxaCore implements Core<Message> {
    private final Host<Message> host;
    private final Schedule schedule;
    private final Electorate<Message> electorate;
    private final VoterOrder voters;
    private final Slots slots;
    private final BatchPool pool;
    private final Delays delays;
    private final Echoes echoes;
    private final Recorder recorder;
    private final ProposerDriver driver;
    private final QuorumReads<Message> reads;
    private final BatchRouter router;
    private final LeaderTuner tuner;
    private final LeaderElection election;
    private final Hedging hedging;
    private final Timer timer;
    private final boolean votes;

    private long term;

    QuePaxaCore(Schedule schedule, Host<Message> host) {
        this.host = host;
        this.schedule = schedule;
        electorate = new Electorate<>(host, schedule.voters());
        voters = new VoterOrder(host, schedule, electorate);
        pool = new BatchPool(voters.size());
        slots = new Slots(host, schedule);
        delays = new Delays(host, voters);
        echoes = new Echoes(host, voters, slots, delays);
        recorder = new Recorder(host, slots, pool, echoes);
        driver = new ProposerDriver(host, voters, slots, pool, recorder, delays);
        reads = new QuorumReads<>(host, electorate, Message.Read::new);
        router = new BatchRouter(host, schedule, voters, slots, pool, delays);
        tuner = new LeaderTuner(host, schedule, voters, delays);
        election = new LeaderElection(host, schedule, voters, delays, tuner);
        hedging = new Hedging(host, schedule, voters, slots, pool, driver, election, delays);
        timer = new Timer(host);
        votes = electorate.isVoter(host.self());
        term = schedule.term();
    }

    @Override
    public void propose(Batch batch) {
        pool.add(batch, host.now()).own = true;
    }

    @Override
    public void requestRead(long id) {
        reads.request(id);
    }

    @Override
    public void receive(long from, Message message) {
        if (!votes || !electorate.isVoter(from)) return;
        if (message instanceof Message.Record request) {
            onRecord(from, request);
        } else if (message instanceof Message.Recorded reply) {
            if (!election.boycotts(from)) driver.onRecorded(from, reply);
        } else if (message instanceof Message.Decided news) {
            if (from == schedule.leader()) hedging.onLeaderDecided();
            recorder.onDecided(news);
        } else if (message instanceof Message.Echo echo) {
            echoes.onEcho(from, echo);
        } else if (message instanceof Message.Forward forward) {
            onForward(forward);
        } else if (message instanceof Message.Spread spread) {
            for (Batch batch : spread.batches()) {
                if (!host.hasTakenEffect(batch.id())) pool.addSpare(batch, host.now());
            }
            recorder.onBodies();
        } else if (message instanceof Message.Read read) {
            reads.receive(from, read.poll());
        } else if (message instanceof Message.Need need) {
            driver.onNeed(from, need);
        } else if (message instanceof Message.Plea plea) {
            router.onPlea(from, plea);
            election.onPlea(from, plea);
            recorder.onBodies();
        } else if (message instanceof Message.Invite invite) {
            election.onInvite(invite);
        } else if (message instanceof Message.Volunteer offer) {
            election.onVolunteer(from, offer);
        }
    }

    private void onRecord(long from, Message.Record request) {
        if (election.boycotts(from) && request.slot() > slots.highest()) return;
        hedging.observe(request);
        recorder.onRecord(from, request);
    }

    private void onForward(Message.Forward forward) {
        router.onForward(forward);
        if (forward.term() != term || !voters.leading()) return;
        for (Batch batch : forward.batches()) tuner.sample(forward.latency(), batch.body().length);
    }

    @Override
    public void learned(long number, Value value) {
        long now = host.now();
        boolean sameTerm = term == schedule.term();
        for (Batch batch : value.batches()) {
            BatchPool.Entry entry = pool.learned(batch);
            if (entry == null) continue;
            router.onLearned(entry);
            if (entry.own && !entry.carriedOver && sameTerm) measure(batch, now - entry.since);
        }
        for (Slot slot = slots.pollSettled(); slot != null; slot = slots.pollSettled()) {
            if (sameTerm) hedging.onSettled(slot, slot.number == number ? value : Value.EMPTY, now);
        }
        hedging.onLearned(now);
        recorder.forgetSettled();
        echoes.forgetSettled();
        if (!sameTerm && votes) beginTerm(now);
        slots.report();
    }

    private void measure(Batch batch, long latency) {
        delays.batchTook(latency);
        if (voters.leading()) tuner.sample(latency, batch.body().length);
    }

    private void beginTerm(long now) {
        term = schedule.term();
        pool.restart(now, schedule.leader() == host.self() || schedule.isLeaderless());
        delays.onNewTerm(schedule.reason().isTrial());
        router.onNewTerm();
        hedging.onNewTerm();
        tuner.onNewTerm(now);
        election.onNewTerm(now);
    }

    @Override
    public void wake() {
        long due = timer.fired();
        if (due < host.now()) delays.onLateAlarm(due);
    }

    @Override
    public void flush() {
        slots.report();
        if (!votes) return;
        long now = host.now();
        if (voters.leading()) tuner.review(now);
        long due = reads.flush();
        // Its proposer may be dead. Once the slot is known here, hedging sees to it and to all before it.
        if (reads.awaitedSlot() > slots.settled()) slots.obtain(reads.awaitedSlot());
        due = Math.min(due, router.deliver(now));
        due = Math.min(due, hedging.propose(now));
        due = Math.min(due, driver.resend(now));
        due = Math.min(due, pool.evict(now));
        timer.wakeBy(due);
    }

    @Override
    public void reachabilityChanged(long member) {
        if (!votes || !electorate.isVoter(member)) return;
        if (member == voters.expectedLeader()) pool.rewind();
        if (host.reachable(member)) driver.onReconnected(member);
    }

    @Override
    public long leader() {
        return voters.firstInLine();
    }

    @Override
    public long settledLeader() {
        long incumbent = schedule.incumbent();
        boolean stays = schedule.reason().isTrial() && incumbent != Host.NOBODY && host.reachable(incumbent);
        return stays ? incumbent : leader();
    }

    @Override
    public void transferLeadership(long target) {
        host.send(target, new Message.Invite(schedule.term(), LeaderChange.Reason.REQUESTED));
    }
}
