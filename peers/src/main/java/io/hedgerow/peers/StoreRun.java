package io.hedgerow.peers;

import io.hedgerow.lab.load.ClosedLoop;
import io.hedgerow.lab.load.PacedLoop;
import io.hedgerow.lab.load.Sink;
import io.hedgerow.peers.StoreCluster.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.HdrHistogram.Histogram;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;

/** The phases of one server's turn in a {@link LargeStore} run. Each prints its figure as soon as it is known. */
final class StoreRun {
    private static final int PUTS_IN_FLIGHT_WHILE_FILLING = 6_144;
    private static final long POLL_MILLIS = 25;
    private static final long CALL_SECONDS = 30;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final Duration LOAD_BEFORE_A_KILL = Duration.ofSeconds(2);
    private static final int ENTRIES_CHECKED = 500;

    private final Server server;
    private final StorePlan plan;
    private final StoreCluster cluster;
    private final AtomicLong draws = new AtomicLong();
    private StoreMember leader;
    private long entries;

    StoreRun(Server server, StorePlan plan, StoreCluster cluster) {
        this.server = server;
        this.plan = plan;
        this.cluster = cluster;
        leader = cluster.founders().get(0);
    }

    void run() throws IOException, InterruptedException {
        for (StoreMember founder : cluster.founders()) founder.launch();
        for (StoreMember founder : cluster.founders())
            await("a start", () -> founder.client().status().isPresent());
        for (int mib : List.of(plan.mib / 10, plan.mib)) {
            fill((long) mib * StoreData.ENTRIES_PER_MIB);
            count("puts", this::put);
            count("linearizable gets", (command, done) -> get(leader, StoreData.entryOf(command), false, done));
            checkpoints();
            compaction();
            memory();
            kills();
        }
        if (!plan.noCatchUp) catchUp();
    }

    /** A transaction that fails is sent again, which at worst writes the same values twice. */
    private void fill(long wanted) throws IOException, InterruptedException {
        aimAtLeader();
        long before = entries;
        long start = System.nanoTime();
        long reported = start;
        long repeated = 0;
        int inFlight = PUTS_IN_FLIGHT_WHILE_FILLING / server.putsPerTransaction;
        Semaphore permits = new Semaphore(inFlight);
        Queue<Map<ByteString, ByteString>> failed = new ConcurrentLinkedQueue<>();
        while (true) {
            boolean more = entries < wanted && secondsSince(start) < plan.fillSeconds;
            if (!more && permits.availablePermits() == inFlight && failed.isEmpty()) break;
            if (secondsSince(start) - plan.patience > plan.fillSeconds) throw gaveUp("the filling");
            cluster.checkAlive();
            Map<ByteString, ByteString> again = failed.poll();
            if (again != null || !more) Thread.sleep(POLL_MILLIS);
            if (again == null && !more) continue;
            if (again != null) repeated++;
            Map<ByteString, ByteString> transaction = again != null ? again : nextTransaction(wanted);
            if (!permits.tryAcquire(plan.patience, TimeUnit.SECONDS)) throw gaveUp("a transaction");
            leader.client().putAll(transaction, acknowledged -> {
                if (!acknowledged) failed.add(transaction);
                permits.release();
            });
            if (secondsSince(reported) < CALL_SECONDS) continue;
            reported = System.nanoTime();
            print("still filling");
        }
        double seconds = secondsSince(start);
        print(format(
                "filled%s in %.1f s, at %.1f MiB a second; %d transactions were sent again",
                entries < wanted ? " only this far" : "",
                seconds,
                (entries - before) / seconds / StoreData.ENTRIES_PER_MIB,
                repeated));
        long revision = leader.client().revision();
        for (StoreMember founder : cluster.founders()) await("the filling", () -> hasReached(founder, revision));
    }

    private Map<ByteString, ByteString> nextTransaction(long wanted) {
        Map<ByteString, ByteString> transaction = new LinkedHashMap<>();
        for (; entries < wanted && transaction.size() < server.putsPerTransaction; entries++) {
            transaction.put(StoreData.key(entries), StoreData.value(entries));
        }
        return transaction;
    }

    private void count(String calls, Sink sink) throws IOException, InterruptedException {
        aimAtLeader();
        ClosedLoop client = new ClosedLoop(sink, picks());
        client.drive(plan.outstanding, Duration.ofSeconds(plan.warmup));
        Histogram latencies = client.drive(plan.outstanding, Duration.ofSeconds(plan.seconds));
        if (!client.drain()) throw gaveUp("the last " + calls);
        long perSecond = latencies.getTotalCount() / plan.seconds;
        print(format("%,d %s a second; %s; %d failed", perSecond, calls, describe(latencies), client.errors()));
    }

    /** etcd checkpoints ten times a second unasked. Its Defragment is no checkpoint: it rewrites the store, and blocks. */
    private void checkpoints() throws IOException, InterruptedException {
        aimAtLeader();
        int rounds = 0;
        try (PacedLoop load = PacedLoop.start(this::put, picks(), plan.rate)) {
            for (long start = System.nanoTime(); secondsSince(start) < plan.latencySeconds; rounds++) {
                long began = System.nanoTime();
                List<CompletableFuture<Boolean>> asked = new ArrayList<>();
                for (StoreMember founder : server == Server.ETCD ? List.<StoreMember>of() : cluster.founders()) {
                    asked.add(ask(founder.client()::defragment));
                }
                if (!asked.stream().allMatch(CompletableFuture::join)) throw gaveUp("a checkpoint");
                TimeUnit.NANOSECONDS.sleep(began + SECOND - System.nanoTime());
            }
            String during = server == Server.ETCD ? "its own commits" : rounds + " checkpoints of every member";
            print("during " + during + ": " + describe(load.finish()));
        }
    }

    private void compaction() throws IOException, InterruptedException {
        aimAtLeader();
        long revision = leader.client().revision();
        try (PacedLoop load = PacedLoop.start(this::put, picks(), plan.rate)) {
            CompletableFuture<Boolean> asked = ask(done -> leader.client().compact(revision, done));
            TimeUnit.SECONDS.sleep(plan.latencySeconds);
            print("during a compaction" + (asked.join() ? "" : ", whose call failed") + ": " + describe(load.finish()));
        }
    }

    private void memory() throws IOException {
        long resident = 0;
        long anonymous = 0;
        long peak = 0;
        for (StoreMember founder : cluster.founders()) {
            StoreMember.Memory memory = founder.memory();
            resident = Math.max(resident, memory.resident());
            anonymous = Math.max(anonymous, memory.anonymous());
            peak = Math.max(peak, memory.peak());
        }
        print(format(
                "resident memory of the largest member: %,d MiB, and %,d at most; %,d without mapped files",
                resident >> 10, peak >> 10, anonymous >> 10));
    }

    /** Each kill follows a burst of writes, so that the member has a log to replay. */
    private void kills() throws IOException, InterruptedException {
        List<Double> times = new ArrayList<>();
        for (int kill = 0; kill < plan.kills; kill++) {
            aimAtLeader();
            ClosedLoop client = new ClosedLoop(this::put, picks());
            client.drive(plan.outstanding, LOAD_BEFORE_A_KILL);
            if (!client.drain()) throw gaveUp("the last puts");
            List<StoreMember> founders = cluster.founders();
            StoreMember victim = founders.get((founders.indexOf(leader) + 1) % founders.size());
            long start = System.nanoTime();
            victim.kill();
            victim.launch();
            await("a restart", () -> serves(victim, 0, false));
            times.add(secondsSince(start));
        }
        if (times.isEmpty()) return;
        Collections.sort(times);
        print(format(
                "from a kill to serving: a median of %.2f s; %.2f to %.2f",
                times.get(times.size() / 2), times.get(0), times.get(times.size() - 1)));
    }

    private void catchUp() throws IOException, InterruptedException {
        aimAtLeader();
        StoreMember newcomer = cluster.newcomer();
        CuttableLink link = cluster.link();
        // etcd adds no member until the others have been connected for five seconds.
        await(
                "adding a member",
                () -> ask(done -> leader.client().addLearner(cluster.newcomerUrl(), done))
                        .join());
        try (PacedLoop load = PacedLoop.start(this::put, picks(), plan.rate)) {
            long start = System.nanoTime();
            link.mend();
            newcomer.launch();
            long third = entries * StoreData.VALUE_BYTES / 3;
            await("a third of the copy", () -> link.carried() > third || keepsUp(newcomer));
            if (link.carried() > third) {
                link.cut();
                print(format(
                        "cut the new member's link after %.1f s and %,d MiB",
                        secondsSince(start), link.carried() >> 20));
                TimeUnit.SECONDS.sleep(plan.cutSeconds);
                link.mend();
            } else {
                print("nothing was cut: the new member replayed a log, over a link that has no relay");
            }
            await("catching up", () -> keepsUp(newcomer));
            double seconds = secondsSince(start);
            PacedLoop.Outcome writes = load.finish();
            print(format(
                    "the new member caught up in %.1f s, and %,d MiB crossed its link; %s",
                    seconds, link.carried() >> 20, describe(writes)));
        }
        LongFunction<byte[]> picks = picks();
        int wrong = 0;
        for (int draw = 0; draw < ENTRIES_CHECKED; draw++) {
            if (!serves(newcomer, StoreData.entryOf(picks.apply(draw)), true)) wrong++;
        }
        print(format(
                "%d of %d of its values were missing or wrong; its resident memory was %,d MiB at most",
                wrong, ENTRIES_CHECKED, newcomer.memory().peak() >> 10));
    }

    /** Whether it is less than a second's writes behind the leader. */
    private boolean keepsUp(StoreMember member) {
        return leader.client()
                .status()
                .filter(ahead -> hasReached(member, ahead.revision() - plan.rate))
                .isPresent();
    }

    private static boolean hasReached(StoreMember member, long revision) {
        return member.client()
                .status()
                .filter(status -> status.revision() >= Math.max(2, revision))
                .isPresent();
    }

    private void put(byte[] command, Sink.Completion completion) {
        long entry = StoreData.entryOf(command);
        leader.client().put(StoreData.key(entry), StoreData.value(entry), completion);
    }

    private static void get(StoreMember member, long entry, boolean serializable, Sink.Completion completion) {
        member.client().get(StoreData.key(entry), StoreData.value(entry), serializable, completion);
    }

    private static boolean serves(StoreMember member, long entry, boolean serializable) {
        member.client().dialAgainSoon();
        return ask(done -> get(member, entry, serializable, done)).join();
    }

    /** No phase repeats another's keys, which would still be cached. */
    private LongFunction<byte[]> picks() {
        long among = entries;
        return number -> StoreData.pick(draws.getAndIncrement(), among);
    }

    private void aimAtLeader() throws IOException, InterruptedException {
        await("a leader", () -> {
            for (StoreMember founder : cluster.founders()) {
                if (founder.client()
                        .status()
                        .filter(EtcdClient.MemberStatus::leads)
                        .isEmpty()) continue;
                leader = founder;
                return true;
            }
            return false;
        });
    }

    private static CompletableFuture<Boolean> ask(Consumer<Sink.Completion> call) {
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        call.accept(answer::complete);
        return answer.completeOnTimeout(false, CALL_SECONDS, TimeUnit.SECONDS);
    }

    private void await(String what, BooleanSupplier done) throws IOException, InterruptedException {
        long start = System.nanoTime();
        while (!done.getAsBoolean()) {
            cluster.checkAlive();
            if (secondsSince(start) > plan.patience) throw gaveUp(what);
            // Asking less often as time passes spares the processors, and adds at most 1% to a long wait.
            Thread.sleep(Math.max(POLL_MILLIS, (long) (10 * secondsSince(start))));
        }
    }

    private IOException gaveUp(String what) throws IOException {
        return new IOException("gave up waiting for " + what + ".\n" + leader.lastWords()
                + cluster.newcomer().lastWords());
    }

    private String describe(PacedLoop.Outcome writes) {
        return format(
                "%s, for %,d puts at %,d a second; %d failed",
                describe(writes.latencies()), writes.latencies().getTotalCount(), plan.rate, writes.failed());
    }

    private static String describe(Histogram nanos) {
        return format(
                "p50 %.1f ms, p99 %.1f, longest %.0f",
                nanos.getValueAtPercentile(50) / 1e6, nanos.getValueAtPercentile(99) / 1e6, nanos.getMaxValue() / 1e6);
    }

    private void print(String figure) {
        System.out.println(format("%s, %,d MiB: %s", server, entries / StoreData.ENTRIES_PER_MIB, figure));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }

    private static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }
}
