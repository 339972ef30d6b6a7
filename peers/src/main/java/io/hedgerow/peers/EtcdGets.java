package io.hedgerow.peers;

import io.hedgerow.lab.load.ClosedLoop;
import io.hedgerow.lab.load.Target;
import io.hedgerow.lab.load.Workload;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Turns each command into a linearizable read of its key, through etcd's API. A read that finds nothing has failed. */
final class EtcdGets implements Target {
    private static final int KEYS = 1 << 16;
    private static final int OUTSTANDING_WHILE_FILLING = 512;

    private final ReplicaSet cluster;
    private final AtomicLong found = new AtomicLong();

    /** Writes every key of the workload first. */
    EtcdGets(ReplicaSet cluster, Workload workload) throws InterruptedException {
        this.cluster = cluster;
        cluster.aimAtLeader();
        ClosedLoop writer = new ClosedLoop(cluster, workload);
        while (writer.sent() < KEYS) writer.drive(OUTSTANDING_WHILE_FILLING, Duration.ofMillis(20));
        if (!writer.drain() || writer.errors() > 0) throw new IllegalStateException("the keys could not be written");
    }

    @Override
    public void submit(byte[] command, Completion completion) {
        ((EtcdReplica) cluster.leader()).get(command, present -> {
            if (present) found.incrementAndGet();
            completion.ended(present);
        });
    }

    @Override
    public void aimAtLeader() throws InterruptedException {
        cluster.aimAtLeader();
    }

    @Override
    public boolean leaderKept() {
        return cluster.leaderKept();
    }

    @Override
    public List<Long> applied() {
        return List.of(found.get());
    }
}
