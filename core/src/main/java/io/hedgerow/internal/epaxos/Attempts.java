package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.epaxos.Message.About;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The attempts that this voter has under way, at most one for each instance. */
final class Attempts {
    private final Rows rows;
    private final Acceptor acceptor;
    private final Map<InstanceId, Attempt> running = new TreeMap<>();

    Attempts(Rows rows, Acceptor acceptor) {
        this.rows = rows;
        this.acceptor = acceptor;
    }

    /** Begins this voter's next instance. Its initial vector covers its conflicts, and whatever else is given. */
    InstanceId begin(Buckets footprint, RowVector atLeast, long nominee, List<Batch> batches) {
        Instances instances = acceptor.instances();
        InstanceId id = new InstanceId(rows.own(), instances.horizon(rows.own()) + 1);
        RowVector initial = acceptor.conflicts().cover(id, footprint, atLeast);
        Instance instance = instances.obtain(id);
        instance.proposal = new Proposal(footprint, initial, nominee, batches);
        instance.answer = initial;
        instance.awaitsFirstWord = true;
        instances.store(instance);
        running.put(id, new OwnerAttempt(rows, acceptor.learner(), instance));
        return id;
    }

    void recover(Instance instance) {
        rows.host.count("epaxos.recovery");
        long round = Math.max(instance.promised.round(), instance.rivalRound) + 1;
        acceptor.promise(instance, new Ballot(round, rows.host.self()));
        running.put(instance.id, new Recovery(rows, acceptor.learner(), acceptor.conflicts(), instance));
    }

    @Nullable
    Attempt of(InstanceId id) {
        Attempt attempt = running.get(id);
        return attempt == null || attempt.isOver() ? null : attempt;
    }

    void receive(long from, About answer) {
        Attempt attempt = of(answer.id());
        if (attempt != null) attempt.receive(from, answer);
    }

    void repeatTo(long voter) {
        for (Attempt attempt : running.values()) {
            if (!attempt.isOver()) attempt.repeatTo(voter);
        }
    }

    /** Returns when to be called again. */
    long flush() {
        if (running.isEmpty()) return Host.NEVER;
        running.values().removeIf(Attempt::isOver);
        long due = Host.NEVER;
        for (Attempt attempt : running.values()) {
            if (!attempt.hasProposed()) due = Math.min(due, attempt.step());
        }
        return due;
    }
}
