package io.hedgerow.cli.process;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** Threads that each repeat a step against one member until closed, and note how that went. */
public final class Workers implements AutoCloseable {
    private static final long PAUSE_AFTER_FAILURE_NANOS = 50_000_000;

    /** One call. The id is unique among all steps. */
    public interface Step {
        void run(String member, long id) throws IOException;
    }

    private final List<Thread> threads = new ArrayList<>();
    private final Map<String, AtomicLong> successes = new TreeMap<>();
    private final Queue<String> failures = new ConcurrentLinkedQueue<>();
    private final AtomicLong ids = new AtomicLong();
    private volatile boolean closed;

    public Workers(List<String> members, int threadsEach, Step step) {
        for (String member : members) {
            successes.put(member, new AtomicLong());
            for (int index = 0; index < threadsEach; index++) threads.add(new Thread(() -> repeat(member, step)));
        }
        threads.forEach(Thread::start);
    }

    private void repeat(String member, Step step) {
        while (!closed) {
            try {
                step.run(member, ids.incrementAndGet());
                successes.get(member).incrementAndGet();
            } catch (IOException | RuntimeException failure) {
                failures.add(member + ": " + failure);
                LockSupport.parkNanos(PAUSE_AFTER_FAILURE_NANOS);
            }
        }
    }

    /** Waits until each of these members has served this many more steps. */
    public void awaitProgress(List<String> members, int steps) {
        Map<String, Long> before = members.stream()
                .collect(Collectors.toMap(
                        member -> member, member -> successes.get(member).get()));
        await("progress on " + members)
                .atMost(ServeCluster.PATIENCE)
                .until(() -> members.stream()
                        .allMatch(member -> successes.get(member).get() >= before.get(member) + steps));
    }

    /** Waits until a step on this member has failed anew. */
    public void awaitFailure(String member) {
        int before = failuresOn(member).size();
        await("a failure on " + member)
                .atMost(ServeCluster.PATIENCE)
                .until(() -> failuresOn(member).size() > before);
    }

    public List<String> failuresOn(String member) {
        return failures.stream()
                .filter(failure -> failure.startsWith(member + ": "))
                .toList();
    }

    @Override
    public void close() throws InterruptedException {
        closed = true;
        for (Thread thread : threads) thread.join();
    }
}
