package io.hedgerow.compatibility;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.Replica;
import io.hedgerow.kv.View;
import io.hedgerow.kv.Watch;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Changes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Field;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.Txn;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * Seeded requests to a store of one member, and a transcript of every reply, event, quota, hash and snapshot. It uses only what
 * release 1.0.0 has too, so that it also runs on that release's jar.
 */
public final class StoreScript {
    private static final int STEPS_PER_RUN = 400;
    private static final int RUNS = 3;
    private static final long QUOTA = 35_000;

    private final Random random;
    private final List<String> transcript = new ArrayList<>();
    private volatile StateMachine machine;
    private KeyValueStore store;
    private long nextWatched = 1;

    private StoreScript(long seed) {
        random = new Random(seed);
    }

    /** Its arguments are a data directory, a seed, the port of the member, and the file for the transcript. */
    public static void main(String[] arguments) throws IOException {
        List<String> lines =
                run(Path.of(arguments[0]), Long.parseLong(arguments[1]), Integer.parseInt(arguments[2]), Replica::new);
        Files.write(Path.of(arguments[3]), lines);
    }

    /** The member is restarted between runs of requests, after a snapshot in the middle of each. */
    static List<String> run(Path dataDir, long seed, int port, Supplier<Replica> replicas) throws IOException {
        StoreScript script = new StoreScript(seed);
        for (int run = 0; run < RUNS; run++) {
            try (Replica replica = replicas.get();
                    Node node = Hedgerow.node("a")
                            .dataDir(dataDir)
                            .founders(Map.of("a", "127.0.0.1:" + port))
                            .stateMachine("kv", () -> script.machine = replica.newMachine())
                            .start()) {
                node.ready().join();
                Group group = node.createGroup("store", "kv").join();
                script.store = replica.open(group, QUOTA);
                if (run == 0 && seed % 2 == 0) script.load();
                for (int step = 0; step < STEPS_PER_RUN; step++) {
                    script.step();
                    if (step == STEPS_PER_RUN / 2) group.snapshot().join();
                }
                script.noteSnapshot();
            }
        }
        return script.transcript;
    }

    private void load() {
        long token = store.beginLoad().join();
        List<KeyValue> entries = List.of(
                new KeyValue(key(), Bytes.of("loaded"), 3, 5, 2, 1),
                new KeyValue(Bytes.of("z"), Bytes.of("too"), 5, 5, 1, 0));
        note(store.load(token, List.of(), entries));
        note(store.load(token, List.of(new Lease(1, Duration.ofHours(1))), entries));
        note(store.load(token, List.of(), entries));
        note(store.finishLoad(token, 4));
        note(store.finishLoad(token, 7));
    }

    private void step() {
        View view = store.view(Consistency.LINEARIZABLE).join();
        long recent = view.revision() + 1 - random.nextInt(12);
        transcript.add(view.revision() + " " + view.compactedRevision() + " " + view.bytes() + " " + view.keyCount());
        switch (random.nextInt(40)) {
            case 0 -> note(store.compact(recent));
            case 1, 2 -> note(store.leases().grant(1 + random.nextInt(3), Duration.ofHours(1)));
            case 3 -> note(store.leases().revoke(lease()));
            case 4 -> note(store.leases().status(lease()).thenApply(found -> found.map(Lease.Status::keys)));
            case 5, 6 -> note(CompletableFuture.completedFuture(view).thenApply(frozen -> frozen.hash(recent)));
            case 7, 8, 9, 10 -> watch(view);
            default -> note(store.execute(op(0, recent), Consistency.LINEARIZABLE));
        }
    }

    private void watch(View view) {
        nextWatched = Math.max(nextWatched, view.oldestWatchableRevision());
        try (Watch watch = store.watch(KeyRange.ALL, nextWatched)) {
            while (nextWatched <= view.revision()) {
                Changes changes = watch.poll(view.revision());
                changes.events().forEach(event -> transcript.add(printable(event)));
                nextWatched = changes.revision() + 1;
            }
        }
    }

    private Op op(int depth, long recent) {
        return switch (random.nextInt(depth < 2 ? 10 : 8)) {
            case 0, 1, 2, 3 ->
                new Put(
                        key(),
                        value(),
                        random.nextInt(4) == 0 ? lease() : 0,
                        random.nextInt(12) == 0,
                        random.nextInt(12) == 0,
                        random.nextBoolean());
            case 4 -> new Delete(random.nextInt(3) == 0 ? range() : KeyRange.key(key()), random.nextBoolean());
            case 5, 6, 7 ->
                new Get(
                        range(),
                        random.nextInt(3) == 0 ? recent : 0,
                        random.nextInt(4),
                        random.nextBoolean() ? Field.KEY : pick(Field.values()),
                        random.nextInt(3) == 0,
                        pick(Get.Detail.values()),
                        revisions(recent),
                        revisions(recent));
            default ->
                new Txn(
                        some(2, () -> condition(recent)),
                        some(5, () -> op(depth + 1, recent)),
                        some(4, () -> op(depth + 1, recent)));
        };
    }

    private Condition condition(long recent) {
        return new Condition(
                range(),
                pick(Field.values()),
                pick(Condition.Relation.values()),
                random.nextBoolean() ? recent : 0,
                value());
    }

    private Get.Revisions revisions(long recent) {
        return random.nextInt(5) > 0 ? Get.Revisions.ANY : new Get.Revisions(recent / 2, recent);
    }

    private KeyRange range() {
        return switch (random.nextInt(4)) {
            case 0 -> KeyRange.key(key());
            case 1 -> KeyRange.prefix(key());
            case 2 -> new KeyRange(key(), key());
            default -> new KeyRange(key(), null);
        };
    }

    /** Keys that hold zeros and begin each other. */
    private Bytes key() {
        byte[] key = new byte[random.nextInt(4)];
        for (int index = 0; index < key.length; index++) key[index] = (byte) (random.nextInt(3) - 1);
        return Bytes.copyOf(key);
    }

    private Bytes value() {
        return Bytes.of(Integer.toString(random.nextInt(5)).repeat(random.nextInt(20) == 0 ? 9000 : random.nextInt(3)));
    }

    private long lease() {
        return 1 + random.nextInt(3);
    }

    private <T> T pick(T[] choices) {
        return choices[random.nextInt(choices.length)];
    }

    private <T> List<T> some(int bound, Supplier<T> maker) {
        return Stream.generate(maker).limit(random.nextInt(bound)).toList();
    }

    private void note(CompletableFuture<?> call) {
        try {
            transcript.add(printable(call.join()));
        } catch (CompletionException failure) {
            if (!(failure.getCause() instanceof StoreException refusal)) throw failure;
            transcript.add(refusal.reason().name());
        }
    }

    private void noteSnapshot() throws IOException {
        CheckedOutputStream out = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32C());
        Snapshot snapshot = machine.snapshot();
        snapshot.writeTo(out);
        snapshot.close();
        transcript.add("snapshot " + out.getChecksum().getValue());
    }

    private static String printable(Object value) {
        return value.toString().replace("\0", "<0>").replace("\uFFFD", "<255>");
    }
}
