package io.hedgerow.peers;

import io.hedgerow.lab.load.Target;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Sends commands to whichever replica leads. */
final class ReplicaSet implements Target {
    private static final int POLL_MILLIS = 50;
    private static final int MAX_POLLS = 1_200;
    // A first leader is often deposed while the other members are still starting.
    private static final int POLLS_TO_HOLD = 6;

    private final List<Replica> replicas;
    private Replica leader;

    ReplicaSet(List<Replica> replicas) {
        this.replicas = replicas;
        leader = replicas.get(0);
    }

    /** Counts round the members. */
    Replica member(int index) {
        return replicas.get(index % replicas.size());
    }

    List<Replica> members() {
        return replicas;
    }

    Replica leader() {
        return leader;
    }

    @Override
    public void aimAtLeader() throws InterruptedException {
        int held = 0;
        for (int poll = 0; held < POLLS_TO_HOLD; poll++) {
            if (poll == MAX_POLLS) throw new IllegalStateException("no steady leader after a minute");
            if (leader.leads()) {
                held++;
            } else {
                held = 0;
                leader = replicas.stream().filter(Replica::leads).findFirst().orElse(leader);
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    @Override
    public boolean leaderKept() {
        return leader.leads();
    }

    @Override
    public void submit(byte[] command, Completion completion) {
        leader.submit(command, completion);
    }

    @Override
    public boolean acquire(Semaphore permits) throws InterruptedException {
        return leader.acquire(permits);
    }

    @Override
    public List<Long> applied() {
        return replicas.stream().map(Replica::applied).toList();
    }
}
