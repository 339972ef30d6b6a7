package io.hedgerow.peers;

import io.hedgerow.lab.load.Target;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Puts through etcd's API that count as done only once each of a thousand watchers of all keys has its event. */
final class EtcdWatches implements Target {
    private static final int WATCHERS = 1_000;

    private final ReplicaSet cluster;
    private final Queue<Completion> waiting = new ArrayDeque<>();
    private final long[] eventsSeen = new long[WATCHERS];
    private long seenByAll;
    private int watchersBehind = WATCHERS;

    EtcdWatches(ReplicaSet cluster) throws InterruptedException {
        this.cluster = cluster;
        cluster.aimAtLeader();
        CountDownLatch created = new CountDownLatch(WATCHERS);
        for (int index = 0; index < WATCHERS; index++) {
            int watcher = index;
            ((EtcdReplica) cluster.member(watcher)).watchAll(events -> {
                if (events == 0) created.countDown();
                else saw(watcher, events);
            });
        }
        if (!created.await(1, TimeUnit.MINUTES)) throw new IllegalStateException("the watches were not created");
    }

    /** Events come in the order of revisions, which may swap puts that were sent close together. */
    private synchronized void saw(int watcher, int events) {
        if (eventsSeen[watcher] == seenByAll) watchersBehind--;
        eventsSeen[watcher] += events;
        if (watchersBehind > 0) return;
        long least = Arrays.stream(eventsSeen).min().orElseThrow();
        for (; seenByAll < least; seenByAll++) waiting.remove().ended(true);
        watchersBehind =
                (int) Arrays.stream(eventsSeen).filter(seen -> seen == least).count();
    }

    private synchronized void await(Completion completion) {
        waiting.add(completion);
    }

    private synchronized void fail() {
        waiting.remove().ended(false);
    }

    @Override
    public void submit(byte[] command, Completion completion) {
        await(completion);
        cluster.submit(command, acknowledged -> {
            if (!acknowledged) fail();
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
        return cluster.applied();
    }
}
