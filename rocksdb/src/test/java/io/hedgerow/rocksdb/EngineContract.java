package io.hedgerow.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.api.Folder;
import io.hedgerow.kv.engine.Cursor;
import io.hedgerow.kv.engine.Engine;
import io.hedgerow.kv.engine.EngineClosedException;
import io.hedgerow.kv.engine.Frozen;
import io.hedgerow.kv.engine.Row;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What {@link Engine} promises. Rows are modelled in hexadecimal, which sorts as their bytes do. */
@Timeout(120)
abstract class EngineContract {
    private static final HexFormat HEX = HexFormat.of();
    private static final String FIRST = "00";
    private static final String END = "ff";

    final Random random = new Random(1);
    final NavigableMap<String, String> model = new TreeMap<>();
    private final List<Engine> opened = new ArrayList<>();

    @TempDir
    Path dir;

    Folders folders;
    Engine engine;

    abstract Engine.Opener opener();

    @BeforeEach
    void openEmpty() throws IOException {
        folders = new Folders(dir);
        engine = open(Optional.empty(), folders.next());
    }

    @AfterEach
    void closeAll() {
        opened.forEach(Engine::close);
    }

    @Test
    void readsAgreeWithASortedMapThroughWritesClearingsAndReopenings() throws IOException {
        for (int round = 0; round < 12; round++) {
            writeAtRandom(10);
            Frozen earlier = engine.freeze();
            NavigableMap<String, String> earlierModel = new TreeMap<>(model);
            if (round % 3 != 0) engine.prepareCheckpoint();
            writeAtRandom(5);
            if (round % 5 == 4) {
                engine.clear();
                model.clear();
                writeAtRandom(2);
            }
            assertReadsAgree(earlier, earlierModel);
            earlier.close();
            Folder checkpoint = checkpoint();
            if (round % 2 == 0) continue;
            engine.close();
            engine = open(Optional.of(checkpoint), folders.next());
            for (String name : checkpoint.list()) checkpoint.delete(name);
            try (Frozen now = engine.freeze()) {
                assertReadsAgree(now, model);
            }
        }
    }

    @Test
    void aCheckpointHoldsExactlyTheWritesBeforeItThoughTheyRacedItsPreparation() throws Exception {
        for (int round = 0; round < 4; round++) {
            writeAtRandom(20);
            CompletableFuture<?> prepared = inBackground(this::prepare);
            for (int writes = 0; !prepared.isDone() && writes < 2_000; writes++) writeAtRandom(1);
            prepared.get();
            writeAtRandom(1);
            Folder checkpoint = checkpoint();
            Map<String, String> expected = new TreeMap<>(model);
            writeAtRandom(5);
            assertThat(contentsOf(open(Optional.of(checkpoint), folders.next())))
                    .isEqualTo(expected);
        }
    }

    @Test
    void neitherItsMakerNorItsReaderChangesACheckpoint() throws IOException {
        writeAtRandom(20);
        engine.prepareCheckpoint();
        writeAtRandom(5);
        Folder checkpoint = checkpoint();
        Map<String, Integer> before = Folders.fingerprints(checkpoint);
        for (Engine each : List.of(engine, open(Optional.of(checkpoint), folders.next()))) {
            engine = each;
            for (int round = 0; round < 8; round++) {
                writeAtRandom(5);
                engine.prepareCheckpoint();
                checkpoint();
            }
            engine.close();
        }
        assertThat(Folders.fingerprints(checkpoint)).isEqualTo(before);
    }

    @Test
    void anEmptyEngineHasACheckpointToo() throws IOException {
        assertThat(contentsOf(open(Optional.of(checkpoint()), folders.next()))).isEmpty();
    }

    @Test
    void aViewShowsAllOfAWriteOrNone() throws Exception {
        byte[] value = {1};
        byte[] index = {2};
        List<Frozen> views = new ArrayList<>();
        for (int count = 0; count < 100; count++) {
            byte[] number = {(byte) count};
            engine.write(List.of(new Row(value, number), new Row(index, number)));
            views.add(engine.freeze());
        }
        checkpoint();
        for (int count = 0; count < 100; count++) {
            assertThat(views.get(count).get(value)).containsExactly(count);
            assertThat(views.get(count).get(index)).containsExactly(count);
        }
    }

    @Test
    void aFlippedBitIsHarmlessOrDamageAndNeverAMissingRow() throws IOException {
        writeAtRandom(40);
        engine.prepareCheckpoint();
        writeAtRandom(5);
        Folder whole = checkpoint();
        int found = 0;
        for (String name : whole.list()) {
            long length = whole.length(name);
            for (int trial = 0; trial < 6 && length > 0; trial++) {
                Folder damaged = folders.copyOf(whole);
                // A file's end says where everything else is.
                long offset = trial < 3 ? random.nextLong(length) : length - 1 - random.nextLong(Math.min(length, 600));
                Folders.flipBit(damaged, name, offset, random.nextInt(Byte.SIZE));
                if (!readsRightOrFindsDamage(damaged)) found++;
            }
        }
        assertThat(found).isPositive();
    }

    @Test
    void aMissingFileIsHarmlessOrDamage() throws IOException {
        writeAtRandom(20);
        Folder whole = checkpoint();
        int found = 0;
        for (String name : whole.list()) {
            Folder damaged = folders.copyOf(whole);
            damaged.delete(name);
            if (!readsRightOrFindsDamage(damaged)) found++;
        }
        assertThat(found).isPositive();
    }

    @Test
    void everyUseAfterClosingThrowsAndEveryCloseMayBeRepeated() throws IOException {
        writeAtRandom(5);
        Frozen view = engine.freeze();
        Cursor cursor = view.scan(bytes(FIRST), bytes(END));
        assertThat(cursor.next()).isTrue();
        Folder target = folders.next();
        engine.close();

        List<ThrowingCallable> uses = List.of(
                () -> engine.write(List.of(new Row(bytes(FIRST), null))),
                engine::clear,
                engine::freeze,
                () -> engine.checkpoint(target),
                () -> view.get(bytes(FIRST)),
                () -> view.scan(bytes(FIRST), bytes(END)),
                cursor::next,
                () -> cursor.skipTo(bytes("fe")),
                cursor::key,
                cursor::value);
        uses.forEach(use -> assertThatThrownBy(use).isInstanceOf(EngineClosedException.class));
        cursor.close();
        view.close();
        engine.close();
    }

    @Test
    void closingUnderReadersEndsEachWithTheException() throws Exception {
        for (int round = 0; round < 8; round++) {
            model.clear();
            engine = open(Optional.empty(), folders.next());
            writeAtRandom(20);
            Frozen view = engine.freeze();
            CountDownLatch reading = new CountDownLatch(3);
            List<CompletableFuture<?>> readers = new ArrayList<>();
            for (int reader = 0; reader < 3; reader++) readers.add(inBackground(() -> readForever(view, reading)));
            CompletableFuture<?> preparing = inBackground(this::prepare);
            reading.await();
            engine.close();
            for (CompletableFuture<?> reader : readers) {
                assertThatThrownBy(() -> reader.get(60, TimeUnit.SECONDS))
                        .hasCauseInstanceOf(EngineClosedException.class);
            }
            Throwable outcome = preparing.handle((done, failure) -> failure).get();
            if (outcome != null) assertThat(outcome).hasCauseInstanceOf(EngineClosedException.class);
        }
    }

    private void readForever(Frozen view, CountDownLatch reading) {
        while (true) {
            assertThat(scan(view, FIRST, END)).isEqualTo(model);
            assertThat(view.get(bytes(model.firstKey()))).isNotNull();
            reading.countDown();
        }
    }

    /** False if it met damage. Gets go on after one has, since each must fail or be right by itself. */
    private boolean readsRightOrFindsDamage(Folder checkpoint) throws IOException {
        try (Engine reopened = open(Optional.of(checkpoint), folders.next());
                Frozen view = reopened.freeze()) {
            boolean whole = true;
            for (Map.Entry<String, String> row : model.entrySet()) {
                try {
                    assertThat(view.get(bytes(row.getKey()))).isEqualTo(bytes(row.getValue()));
                } catch (DamagedStateException found) {
                    whole = false;
                }
            }
            assertThat(scan(view, FIRST, END)).isEqualTo(model);
            return whole;
        } catch (DamagedStateException found) {
            return false;
        }
    }

    private void assertReadsAgree(Frozen view, NavigableMap<String, String> expected) {
        assertThat(scan(view, FIRST, END)).isEqualTo(expected);
        for (int probe = 0; probe < 50; probe++) {
            String[] bounds = {randomKey(), randomKey()};
            Arrays.sort(bounds);
            String value = expected.get(bounds[0]);
            assertThat(view.get(bytes(bounds[0]))).isEqualTo(value == null ? null : bytes(value));
            NavigableMap<String, String> range = expected.subMap(bounds[0], true, bounds[1], false);
            assertThat(scan(view, bounds[0], bounds[1])).isEqualTo(range);
            assertSkipsAgree(view, bounds[0], bounds[1], range);
        }
    }

    private void assertSkipsAgree(Frozen view, String from, String to, NavigableMap<String, String> range) {
        try (Cursor cursor = view.scan(bytes(from), bytes(to))) {
            String expected = range.isEmpty() ? null : range.firstKey();
            for (boolean onRow = cursor.next(); onRow; ) {
                assertThat(HEX.formatHex(cursor.key())).isEqualTo(expected);
                String target = randomKey();
                boolean skips = target.compareTo(expected) > 0;
                expected = skips ? range.ceilingKey(target) : range.higherKey(expected);
                onRow = skips ? cursor.skipTo(bytes(target)) : cursor.next();
            }
            assertThat(expected).isNull();
            assertThat(cursor.next()).isFalse();
        }
    }

    final Engine open(Optional<Folder> checkpoint, Folder work) throws IOException {
        Engine next = opener().open(checkpoint, work);
        opened.add(next);
        return next;
    }

    final Folder checkpoint() throws IOException {
        Folder target = folders.next();
        engine.checkpoint(target);
        return target;
    }

    final void writeAtRandom(int writes) {
        for (int write = 0; write < writes; write++) {
            Map<String, Row> rows = new TreeMap<>();
            for (int row = random.nextInt(12); row >= 0; row--) {
                String key = randomKey();
                byte[] value = random.nextInt(4) == 0 ? null : new byte[random.nextInt(3) * random.nextInt(200)];
                if (value != null) random.nextBytes(value);
                rows.put(key, new Row(bytes(key), value));
                if (value == null) model.remove(key);
                else model.put(key, HEX.formatHex(value));
            }
            engine.write(List.copyOf(rows.values()));
        }
    }

    /** From few bytes, so that keys repeat, begin one another, and lie on both sides of each table's edge. */
    private String randomKey() {
        List<String> tables = List.of("00", "01", "02", "03", "80", "fe");
        List<String> others = List.of("00", "01", "7f", "80", "ff");
        StringBuilder key = new StringBuilder(tables.get(random.nextInt(tables.size())));
        for (int more = random.nextInt(4); more > 0; more--) key.append(others.get(random.nextInt(others.size())));
        return key.toString();
    }

    private void prepare() {
        try {
            engine.prepareCheckpoint();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static CompletableFuture<?> inBackground(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }

    static Map<String, String> contentsOf(Engine engine) {
        try (Frozen view = engine.freeze()) {
            return scan(view, FIRST, END);
        }
    }

    private static Map<String, String> scan(Frozen view, String from, String to) {
        NavigableMap<String, String> rows = new TreeMap<>();
        try (Cursor cursor = view.scan(bytes(from), bytes(to))) {
            while (cursor.next()) {
                String key = HEX.formatHex(cursor.key());
                if (rows.ceilingKey(key) != null) throw new AssertionError(key + " came out of order");
                rows.put(key, HEX.formatHex(cursor.value()));
            }
        }
        return rows;
    }

    private static byte[] bytes(String hex) {
        return HEX.parseHex(hex);
    }
}
