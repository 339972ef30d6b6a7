package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.proto.Compare;
import io.hedgerow.server.proto.TxnRequest;
import io.hedgerow.server.proto.TxnResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Threads that create keys through every member of a {@code serve} cluster, as etcd's clients would.
 *
 * <p>A write has failed if a member gives an error or no answer, unless that very member was being restarted during the
 * call. Only then is the write sent again, to the next member. It creates its key only if that is absent, so it applies once.
 */
final class KeyWriters implements AutoCloseable {
    private static final int THREADS_PER_MEMBER = 2;
    private static final int WRITES_PER_STEP = 100;
    private static final long PAUSE_NANOS = 10_000_000;

    private final List<String> members;
    private final Map<String, Gateway> gateways;
    private final List<Thread> threads = new ArrayList<>();
    private final Map<String, Long> acknowledged = new ConcurrentHashMap<>();
    private final Queue<String> failures = new ConcurrentLinkedQueue<>();

    /** By member, how often a restart has begun or ended: odd during one. */
    private final Map<String, AtomicLong> restartEdges = new ConcurrentHashMap<>();

    private volatile boolean closed;

    KeyWriters(Map<String, Gateway> gateways) {
        this.gateways = gateways;
        members = List.copyOf(gateways.keySet());
        members.forEach(member -> restartEdges.put(member, new AtomicLong()));
        for (int index = 0; index < THREADS_PER_MEMBER * members.size(); index++) {
            int thread = index;
            threads.add(new Thread(() -> repeat(thread)));
        }
        threads.forEach(Thread::start);
    }

    /** Excuses this member's errors, and no other's, while a restart runs. */
    void during(String member, Runnable restart) {
        restartEdges.get(member).incrementAndGet();
        restart.run();
        restartEdges.get(member).incrementAndGet();
    }

    void awaitWrites() {
        int wanted = acknowledged.size() + WRITES_PER_STEP;
        await().atMost(Duration.ofSeconds(90)).until(() -> !failures.isEmpty() || acknowledged.size() >= wanted);
        assertThat(failures).isEmpty();
    }

    /** Stops, requires that no write has failed, and gives each key with the revision that its writer was told. */
    Map<String, Long> finish() throws InterruptedException {
        close();
        assertThat(failures).isEmpty();
        return acknowledged;
    }

    private void repeat(int thread) {
        for (int count = 0; !closed && failures.isEmpty(); count++) {
            String key = thread + "/" + count;
            int next = thread;
            while (!settle(key, members.get(next % members.size()))) next++;
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    /** Returns false if the write may be sent again. */
    private boolean settle(String key, String member) {
        long edges = restartEdges.get(member).get();
        try {
            TxnResponse done = gateways.get(member).call("kv/txn", creation(key), TxnResponse.getDefaultInstance());
            var entry = done.getResponses(done.getResponsesCount() - 1)
                    .getResponseRange()
                    .getKvs(0);
            acknowledged.put(key, entry.getModRevision());
        } catch (IOException failure) {
            if (edges % 2 == 1 || restartEdges.get(member).get() != edges) return false;
            failures.add(key + " through " + member + ": " + failure);
        } catch (RuntimeException wrongAnswer) {
            failures.add(key + " through " + member + ": " + wrongAnswer);
        }
        return true;
    }

    private static TxnRequest creation(String name) {
        ByteString key = ByteString.copyFromUtf8(name);
        TxnRequest.Builder txn = TxnRequest.newBuilder();
        txn.addCompareBuilder()
                .setKey(key)
                .setTarget(Compare.CompareTarget.VERSION)
                .setVersion(0);
        txn.addSuccessBuilder().getRequestPutBuilder().setKey(key).setValue(key);
        txn.addSuccessBuilder().getRequestRangeBuilder().setKey(key);
        txn.addFailureBuilder().getRequestRangeBuilder().setKey(key);
        return txn.build();
    }

    @Override
    public void close() throws InterruptedException {
        closed = true;
        for (Thread thread : threads) thread.join();
    }
}
