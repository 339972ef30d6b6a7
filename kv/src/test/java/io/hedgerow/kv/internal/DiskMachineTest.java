package io.hedgerow.kv.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.api.Folder;
import io.hedgerow.api.Snapshot;
import io.hedgerow.kv.engine.Engine;
import io.hedgerow.kv.engine.MemoryEngine;
import io.hedgerow.kv.engine.Row;
import io.hedgerow.kv.internal.rows.Address;
import io.hedgerow.kv.internal.rows.Layout;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.Txn;
import io.hedgerow.sim.parts.LocalFolder;
import io.hedgerow.spi.DiskFullException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The store over an engine: its rows, its checkpoints, its sweep, and what it makes of the engine's failures. */
class DiskMachineTest implements Machine.Observer {
    private static final long NO_QUOTA = Long.MAX_VALUE;
    private static final Room ANY_ROOM = bytes -> {};
    private static final Lease LEASE = new Lease(-1, Duration.ofHours(1));

    private final Handoff<Answer> answers = new Handoff<>(1, Answer::release);
    private final Queue<Runnable> sweepSteps = new ArrayDeque<>();
    private State state = State.empty();
    private ProbedEngine engine;
    private DiskMachine machine;
    private LocalFolder work;
    private long position;
    private int folders;

    @TempDir
    Path dir;

    @Override
    public void applied(State next, List<Long> touchedLeases) {
        restored(next);
    }

    @Override
    public void restored(State next) {
        next.retain();
        state.release();
        state = next;
    }

    @Override
    public boolean isWatched() {
        return false;
    }

    @Override
    public void sweepLater(long delayNanos, Runnable step) {
        sweepSteps.add(step);
    }

    @BeforeEach
    void openEmpty() throws IOException {
        open(Optional.empty());
    }

    /** Against a model that keeps every revision whole, with keys that hold zeros and begin each other. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void everyKeptRevisionAndEventSurvivesBatchesSweepsCheckpointsAndStreams(long seed) throws IOException {
        Random random = new Random(seed);
        Model model = new Model();
        for (int step = 0; step < 1200; step++) {
            for (int inBatch = random.nextInt(3); inBatch >= 0; inBatch--) {
                List<Op> ops = Stream.generate(() -> randomWrite(random))
                        .limit(1 + random.nextInt(4))
                        .toList();
                submit(Command.run(new Txn(List.of(), ops, List.of()), NO_QUOTA));
                model.apply(ops);
                if (random.nextInt(25) == 0)
                    submit(Command.compact(model.revision - random.nextInt(3) * random.nextInt(40)));
                if (random.nextInt(4) == 0 && !sweepSteps.isEmpty())
                    sweepSteps.remove().run();
            }
            machine.endBatch(position);
            if (step % 200 == 99) open(Optional.of(checkpoint()));
            if (step % 200 == 199) restoreFromOwnStream();

            long past = random.nextLong(Math.max(1, state.compacted()), model.revision + 1);
            KeyRange range = random.nextInt(3) == 0 ? KeyRange.ALL : randomRange(random);
            assertThat(read(Get.of(range).at(past)).entries())
                    .isEqualTo(model.past.get(past).stream()
                            .filter(entry -> range.contains(entry.key()))
                            .toList());
            assertThat(new History(state, past, model.revision)
                            .read(KeyRange.ALL, true, ANY_ROOM)
                            .events())
                    .isEqualTo(model.eventsFrom(past, state.compacted()));
        }
        assertThat(read(Get.of(KeyRange.ALL.after(Bytes.EMPTY))).count())
                .isEqualTo(model.keys.tailMap(Bytes.EMPTY, false).size());

        apply(Command.compact(run(Put.of("last", "")).revision()));
        sweep();
        assertThat(engine.rows()).as("a head and a value for each key").hasSize(2 * (int) state.keyCount());
        assertThat(List.of(engine.openViews, engine.openCursors)).containsExactly(1, 0);
    }

    @Test
    void compactingAtADeletionFreesTheValuesThatItDeleted() {
        run(puts(1000, "x".repeat(100)));
        apply(Command.compact(run(Delete.of(KeyRange.ALL)).revision()));
        sweep();
        assertThat(engine.rows())
                .as("the deletions, where a watch may still start")
                .hasSize(1000)
                .noneMatch(row -> row.contains("787878"));
    }

    @Test
    void aPutLooksUpOneRowAndNeitherACompactionNorARestartReadsTheStore() throws IOException {
        run(puts(5000, "v"));
        engine.gets = 0;
        run(Put.of("k7", "again"));
        run(Put.of("new", "v"));
        assertThat(List.of(engine.gets, engine.scans)).containsExactly(2, 0);

        apply(Command.compact(3));
        assertThat(engine.rowsScanned).isEqualTo(2);

        open(Optional.of(checkpoint()));
        assertThat(read(Get.of(KeyRange.ALL).returning(Get.Detail.COUNT)).count())
                .isEqualTo(5001);
        assertThat(engine.gets + engine.rowsScanned).isLessThan(4);
    }

    @Test
    void readersSeeABatchOnlyAtItsEndAndACheckpointHoldsNothingLater() throws IOException {
        apply(Command.grant(LEASE, 0, NO_QUOTA));
        submit(Command.run(Put.of("k", "v").withLease(LEASE.id()), NO_QUOTA));
        assertThat(read(Get.key("k")).entries()).isEmpty();
        machine.endBatch(position);
        List<Object> contents = MachineTest.contents(state);
        Folder checkpoint = checkpoint();
        apply(Command.revoke(LEASE.id()));

        open(Optional.of(checkpoint));
        assertThat(position).isEqualTo(2);
        assertThat(MachineTest.contents(state)).isEqualTo(contents);
    }

    /** The larger one has given the engine some of its rows by the time it is refused. */
    @ParameterizedTest
    @ValueSource(ints = {3, 12_000})
    void aRefusedTransactionLeavesNoRowBehind(int keys) {
        apply(Command.grant(LEASE, 0, NO_QUOTA));
        run(puts(keys, "v"));
        run(Put.of("k1", "leased").withLease(LEASE.id()));
        List<String> rows = engine.rows();
        Txn doomed = Txn.when()
                .then(
                        Put.of("new", "v").withLease(LEASE.id()),
                        Put.of("k1", "twice"),
                        Get.key("k1"),
                        Delete.of(KeyRange.ALL).returningPrevious(),
                        Put.of("k2", "v").withLease(LEASE.id()),
                        Put.of("j", "v").withLease(7));
        Handoff<Answer>.Slot caller = answers.open();

        assertThatThrownBy(() -> apply(Command.runForAnswer(doomed, NO_QUOTA, caller.ticket())))
                .hasFieldOrPropertyWithValue("reason", Reason.LEASE_NOT_FOUND);
        apply(Command.setAlarm(0));
        assertThat(engine.rows()).isEqualTo(rows);
        assertThat(List.of(engine.openViews, engine.openCursors)).containsExactly(1, 0);
    }

    @Test
    void aHugeDeletionAndAHugeRestoreWriteAsTheyGo() throws IOException {
        run(puts(40_000, "v"));
        restoreFromOwnStream();
        assertThat(((Delete.Result) run(Delete.of(KeyRange.ALL))).deleted()).isEqualTo(40_000);
        assertThat(engine.largestWrite).isBetween(1000, 25_000);
    }

    @Test
    void damageIsNeverAReplyOrAMissingKey() {
        run(puts(10, "v"));
        engine.readFailure = new DamagedStateException("a test", null);
        for (Get get : List.of(
                Get.key("k1"),
                Get.key("absent"),
                Get.prefix("k"),
                Get.prefix("k").at(1)))
            assertThatThrownBy(() -> read(get)).hasFieldOrPropertyWithValue("reason", Reason.DAMAGED);
        assertThat(work.damage()).hasSize(4);
        assertThatThrownBy(() -> run(Put.of("k1", "v"))).isSameAs(engine.readFailure);
    }

    @Test
    void aMalformedOrMissingRowIsDamage() {
        run(puts(3, "v"));
        engine.write(List.of(
                new Row(Layout.change(new Address(2, 0)), null), new Row(new byte[] {2, 'k', '1'}, new byte[] {1})));
        apply(Command.grant(LEASE, 0, NO_QUOTA));

        for (String key : List.of("k0", "k1"))
            assertThatThrownBy(() -> read(Get.key(key))).hasFieldOrPropertyWithValue("reason", Reason.DAMAGED);
        assertThatThrownBy(() -> machine.snapshot().writeTo(OutputStream.nullOutputStream()))
                .isInstanceOf(DamagedStateException.class);
        assertThatThrownBy(() -> run(Put.of("k1", "v"))).isInstanceOf(DamagedStateException.class);
    }

    @Test
    void aLostHeadIsFoundByTheHashAndKeptOutOfStreams() {
        run(puts(3, "v"));
        engine.write(List.of(new Row(new byte[] {2, 'k', '1'}, null)));
        apply(Command.grant(LEASE, 0, NO_QUOTA));
        assertThatThrownBy(() -> Contents.hash(state, state.revision())).isInstanceOf(DamagedStateException.class);
        assertThatThrownBy(() -> machine.snapshot().writeTo(OutputStream.nullOutputStream()))
                .isInstanceOf(DamagedStateException.class);
    }

    @Test
    void theSweepNeverShowsReadersACommandThatFailedHalfway() {
        run(puts(10, "v"));
        apply(Command.compact(2));
        engine.readFailure = new DamagedStateException("a test", null);
        engine.readsLeft = 5;
        assertThatThrownBy(() -> run(Delete.of(KeyRange.ALL))).isSameAs(engine.readFailure);
        engine.readFailure = null;
        sweep();
        assertThat(read(Get.prefix("k")).entries()).hasSize(10);
    }

    @Test
    void aFullDiskThatTheSweepMeetsStopsTheNextCommand() {
        run(Put.of("k", "old"));
        apply(Command.compact(run(Put.of("k", "new")).revision()));
        RuntimeException full = new UncheckedIOException(new DiskFullException("a test", null));
        engine.writeFailure = full;
        sweep();
        engine.writeFailure = null;
        assertThat(read(Get.key("k")).entries()).hasSize(1);
        assertThatThrownBy(() -> run(Put.of("j", "v"))).isSameAs(full);
    }

    @Test
    void whatOutlivesItsEngineRefusesToBeRead() {
        run(puts(20, "x".repeat(100_000)));
        List<KeyValue> paged = read(Get.prefix("k")).entries();
        Snapshot snapshot = machine.snapshot();
        apply(Command.compact(2));
        machine.close();
        sweep();

        assertThatThrownBy(() -> read(Get.key("k1"))).hasFieldOrPropertyWithValue("reason", Reason.INSTALLING);
        assertThatThrownBy(() -> paged.get(0)).hasFieldOrPropertyWithValue("reason", Reason.INSTALLING);
        assertThatThrownBy(() -> snapshot.writeTo(OutputStream.nullOutputStream()))
                .isInstanceOf(IOException.class);
        assertThat(work.damage()).isEmpty();
    }

    @Test
    void aDamagedCheckpointDoesNotOpen() throws IOException {
        run(puts(3, "v"));
        Folder checkpoint = checkpoint();
        Path file = checkpoint.path().orElseThrow().resolve(checkpoint.list().get(0));
        byte[] sound = Files.readAllBytes(file);
        for (int place = 0; place < sound.length; place += 3) {
            byte[] flipped = sound.clone();
            flipped[place] ^= 0x40;
            Files.write(file, flipped);
            assertThatThrownBy(() -> MemoryEngine.open(Optional.of(checkpoint), work))
                    .isInstanceOf(DamagedStateException.class);
        }
    }

    private static Op randomWrite(Random random) {
        if (random.nextInt(12) == 0) return Delete.of(randomRange(random));
        return random.nextInt(4) == 0
                ? Delete.of(KeyRange.key(randomKey(random)))
                : Put.of(randomKey(random), Bytes.of("v" + random.nextInt(99)));
    }

    private static KeyRange randomRange(Random random) {
        return switch (random.nextInt(3)) {
            case 0 -> KeyRange.key(randomKey(random));
            case 1 -> KeyRange.prefix(randomKey(random).concat(Bytes.copyOf(new byte[random.nextInt(2)])));
            default -> new KeyRange(randomKey(random), randomKey(random));
        };
    }

    private static Bytes randomKey(Random random) {
        byte[] letters = {0, 1, -1};
        byte[] key = new byte[random.nextInt(4)];
        for (int index = 0; index < key.length; index++) key[index] = letters[random.nextInt(letters.length)];
        return Bytes.copyOf(key);
    }

    private static Txn puts(int count, String value) {
        return Txn.when()
                .then(IntStream.range(0, count)
                        .mapToObj(index -> Put.of("k" + index, value))
                        .toArray(Op[]::new));
    }

    private void open(Optional<Folder> checkpoint) throws IOException {
        if (machine != null) machine.close();
        work = newFolder();
        Engine.Opener opener = (from, folder) -> engine = new ProbedEngine(MemoryEngine.open(from, folder));
        machine = new DiskMachine(opener, this, answers, new Handoff<>(1, State::release));
        position = machine.open(checkpoint, work);
    }

    private Folder checkpoint() throws IOException {
        Folder target = newFolder();
        machine.checkpoint(target);
        return target;
    }

    private void restoreFromOwnStream() throws IOException {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        OptionalLong digest = machine.digest();
        Snapshot snapshot = machine.snapshot();
        snapshot.writeTo(stream);
        snapshot.close();
        open(Optional.empty());
        machine.restore(new ByteArrayInputStream(stream.toByteArray()));
        machine.endBatch(position);
        assertThat(machine.digest()).isEqualTo(digest);
    }

    private LocalFolder newFolder() throws IOException {
        return new LocalFolder(dir.resolve("folder" + folders++));
    }

    private void sweep() {
        while (!sweepSteps.isEmpty()) sweepSteps.remove().run();
    }

    private Get.Result read(Get get) {
        return (Get.Result) Operations.read(state, get, new Listings(), ANY_ROOM);
    }

    private Outcome run(Op op) {
        return apply(Command.run(op, NO_QUOTA));
    }

    private <R> R apply(Command<R> command) {
        byte[] reply = submit(command);
        machine.endBatch(position);
        return command.reader().apply(reply);
    }

    private byte[] submit(Command<?> command) {
        position++;
        return machine.apply(ByteBuffer.wrap(command.bytes()), null);
    }

    private static final class Model {
        final NavigableMap<Bytes, KeyValue> keys = new TreeMap<>();
        final Map<Long, List<KeyValue>> past = new HashMap<>(Map.of(1L, List.of()));
        final List<Event> events = new ArrayList<>();
        long revision = 1;

        void apply(List<Op> ops) {
            long next = revision + 1;
            for (Op op : ops) {
                if (op instanceof Put put) {
                    KeyValue old = keys.get(put.key());
                    KeyValue entry = new KeyValue(
                            put.key(),
                            put.value(),
                            old == null ? next : old.createRevision(),
                            next,
                            old == null ? 1 : old.version() + 1,
                            0);
                    events.add(new Event(entry, keys.put(put.key(), entry)));
                    revision = next;
                    continue;
                }
                for (Bytes key : keys.keySet().stream()
                        .filter(((Delete) op).range()::contains)
                        .toList()) {
                    events.add(new Event(KeyValue.absent(key, next), keys.remove(key)));
                    revision = next;
                }
            }
            past.put(revision, List.copyOf(keys.values()));
        }

        List<Event> eventsFrom(long first, long compacted) {
            return events.stream()
                    .filter(event -> event.revision() >= first)
                    .map(event -> event.revision() > compacted ? event : new Event(event.entry(), null))
                    .toList();
        }
    }
}
