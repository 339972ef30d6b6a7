package io.hedgerow.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.DamagedStateException;
import io.hedgerow.api.Folder;
import io.hedgerow.api.Snapshot;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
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
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows are modelled in hexadecimal, which sorts as their bytes do. */
class RocksStateMachineTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final byte[] EMPTY = {};
    private static final byte[] COUNTER = {'n'};

    /** Its commands and queries are whatever the test gives it. */
    private static final class Puppet extends RocksStateMachine {
        private Consumer<Rows> command;
        private Consumer<ReadableRows> question;

        void run(Consumer<Rows> next) {
            command = next;
            apply(ByteBuffer.wrap(EMPTY), null);
        }

        void ask(Consumer<ReadableRows> next) {
            question = next;
            query(ByteBuffer.wrap(EMPTY));
        }

        Map<String, String> contents() {
            Map<String, String> all = new TreeMap<>();
            ask(rows -> all.putAll(toMap(rows.scan(EMPTY, null))));
            return all;
        }

        @Override
        protected byte[] apply(ByteBuffer ignored, ApplyContext context, Rows rows) {
            command.accept(rows);
            return EMPTY;
        }

        @Override
        protected byte[] query(ByteBuffer ignored, ReadableRows rows) {
            question.accept(rows);
            return EMPTY;
        }

        @Override
        protected void restoredFromBackup(Rows rows, LongUnaryOperator forward) {
            rows.put(COUNTER, new byte[] {(byte) forward.applyAsLong(rows.get(COUNTER)[0])});
        }
    }

    private final List<Puppet> opened = new ArrayList<>();
    private Folders folders;
    private Puppet machine;
    private long openedAt;

    @BeforeEach
    void openEmpty(@TempDir Path dir) throws IOException {
        folders = new Folders(dir);
        machine = open(Optional.empty());
    }

    @AfterEach
    void closeAll() {
        opened.forEach(Puppet::close);
    }

    @Test
    void commandsSeeASortedMapAndReachOneDigestWhereverTheBatchesEnd() throws IOException {
        List<Long> digests = new ArrayList<>();
        for (int batchSize : List.of(1, 7, 1_000)) {
            machine = open(Optional.empty());
            Random random = new Random(1);
            NavigableMap<String, String> model = new TreeMap<>();
            for (int position = 1; position <= 400; position++) {
                machine.run(rows -> actAtRandom(rows, model, random));
                if (position % batchSize == 0) machine.endBatch(position);
            }
            machine.endBatch(400);
            assertThat(machine.contents()).isNotEmpty().isEqualTo(model);
            digests.add(machine.digest().orElseThrow());
        }
        Puppet restored = open(Optional.empty());
        restored.restore(new ByteArrayInputStream(written(machine.snapshot())));
        restored.endBatch(400);
        assertThat(restored.contents()).isEqualTo(machine.contents());
        assertThat(digests).containsOnly(restored.digest().orElseThrow());
    }

    private static void actAtRandom(Rows rows, NavigableMap<String, String> model, Random random) {
        changeAtRandom(rows, model, random);
        String key = randomKey(random);
        assertThat(rows.get(bytes(key))).isEqualTo(model.containsKey(key) ? bytes(model.get(key)) : null);
        assertThat(toMap(rows.scanPrefix(bytes(key)))).isEqualTo(model.subMap(key, key + "g"));

        String end = randomKey(random);
        String expected = model.ceilingKey(key);
        for (ReadableRows.Row row : rows.scan(bytes(key), bytes(end))) {
            assertThat(HEX.formatHex(row.key())).isEqualTo(expected).isLessThan(end);
            assertThat(HEX.formatHex(row.value())).isEqualTo(model.get(expected));
            if (random.nextInt(10) == 0) return;
            changeAtRandom(rows, model, random);
            expected = model.higherKey(expected);
        }
        if (expected != null) assertThat(expected).isGreaterThanOrEqualTo(end);
    }

    private static void changeAtRandom(Rows rows, Map<String, String> model, Random random) {
        String key = randomKey(random);
        if (random.nextInt(3) == 0) {
            rows.delete(bytes(key));
            model.remove(key);
        } else {
            model.put(key, randomKey(random));
            rows.put(bytes(key), bytes(model.get(key)));
        }
    }

    private static String randomKey(Random random) {
        StringBuilder key = new StringBuilder();
        for (int more = random.nextInt(4); more > 0; more--)
            key.append(List.of("00", "01", "80", "ff").get(random.nextInt(4)));
        return key.toString();
    }

    @Test
    void aLoopGoesOnThroughRowsThatOutgrewTheBatchUnderIt() {
        List<Integer> seen = new ArrayList<>();
        machine.run(rows -> {
            rows.put(new byte[] {0}, EMPTY);
            for (ReadableRows.Row row : rows.scan(EMPTY, null)) {
                seen.add((int) row.key()[0]);
                if (row.key()[0] < 9) rows.put(new byte[] {(byte) (row.key()[0] + 1)}, new byte[1 << 20]);
            }
        });
        assertThat(seen).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    }

    @Test
    void theDigestTellsApartStatesThatHoldTheSameBytes() {
        List<Long> digests = new ArrayList<>();
        for (String state : List.of("", "=", "01=", "=01", "01=02", "0102=", "01=03 02=04", "01=04 02=03")) {
            machine.run(rows -> {
                rows.scan(EMPTY, null).forEach(row -> rows.delete(row.key()));
                for (String row : state.split(" ")) {
                    String[] parts = row.split("=", -1);
                    if (parts.length == 2) rows.put(bytes(parts[0]), bytes(parts[1]));
                }
            });
            digests.add(machine.digest().orElseThrow());
        }
        assertThat(digests).doesNotHaveDuplicates();
    }

    @Test
    void aCheckpointOpensAtItsPositionWithItsRowsAndDigest() throws IOException {
        assertThat(openedAt).isZero();
        machine.run(rows -> rows.put(bytes("01"), bytes("0a")));
        machine.endBatch(3);
        machine.prepareCheckpoint();
        machine.run(rows -> rows.put(bytes("02"), bytes("0b")));
        Folder checkpoint = folders.next();
        assertThatThrownBy(() -> machine.checkpoint(checkpoint)).hasMessageContaining("must follow endBatch");
        machine.endBatch(5);
        machine.checkpoint(checkpoint);
        long digest = machine.digest().orElseThrow();
        machine.run(rows -> rows.delete(bytes("01")));
        machine.endBatch(6);

        Puppet reopened = open(Optional.of(checkpoint));
        assertThat(openedAt).isEqualTo(5);
        assertThat(reopened.contents()).isEqualTo(Map.of("01", "0a", "02", "0b"));
        assertThat(reopened.digest()).hasValue(digest);
    }

    @Test
    void aSnapshotIsFrozenReplacesEveryRowAndFailsOnceItsMachineHasClosed() throws IOException {
        machine.run(rows -> rows.put(COUNTER, bytes("05")));
        machine.endBatch(1);
        Snapshot early = machine.snapshot();
        Snapshot late = machine.snapshot();
        machine.run(rows -> rows.put(bytes("02"), bytes("0b")));
        machine.endBatch(2);
        byte[] stream = written(early);
        assertThat(HEX.formatHex(stream)).isEqualTo("48525731" + "000000016e" + "0000000105" + "ffffffff");

        machine.restoreFromBackup(new ByteArrayInputStream(stream), counter -> counter + 2);
        assertThat(machine.contents()).isEqualTo(Map.of("6e", "07"));
        for (int length = 0; length < stream.length; length++) {
            byte[] cut = Arrays.copyOf(stream, length);
            assertThatThrownBy(() -> machine.restore(new ByteArrayInputStream(cut)))
                    .isInstanceOf(IOException.class);
        }
        assertThatThrownBy(() -> machine.restore(new ByteArrayInputStream(new byte[8])))
                .hasMessageContaining("readSnapshot");

        machine.close();
        assertThatThrownBy(() -> written(late)).hasMessage("the machine is closed");
    }

    @Test
    void damageFailsACallThatCatchesIt() throws IOException {
        byte[] noise = new byte[20_000];
        new Random(1).nextBytes(noise);
        machine.run(rows -> rows.put(bytes("00"), noise)); // shares a block with the position, which opening reads
        machine.run(rows -> rows.put(bytes("01"), noise));
        machine.endBatch(1);
        Folder whole = folders.next();
        machine.checkpoint(whole);
        Folder damaged = folders.copyOf(whole);
        for (String name : damaged.list()) {
            if (name.endsWith(".sst")) Folders.flipBit(damaged, name, 30_000, 0);
        }
        machine = open(Optional.of(damaged));

        List<RuntimeException> caught = new ArrayList<>();
        assertThatThrownBy(() -> machine.run(rows -> catching(() -> rows.get(bytes("01")), caught)))
                .isInstanceOf(DamagedStateException.class);
        assertThatThrownBy(() -> machine.ask(rows -> catching(() -> toMap(rows.scan(EMPTY, null)), caught)))
                .isInstanceOf(DamagedStateException.class);
        assertThat(caught).hasSize(2);
    }

    @Test
    void arraysAreCopiedAndRowsAreOnlyLent() {
        List<Rows> kept = new ArrayList<>();
        machine.run(rows -> {
            byte[] key = bytes("01");
            byte[] value = bytes("0a");
            rows.put(key, value);
            key[0]++;
            value[0]++;
            rows.get(bytes("01"))[0]++;
            for (ReadableRows.Row row : rows.scan(EMPTY, null)) {
                row.key()[0]++;
                row.value()[0]++;
            }
            kept.add(rows);
        });
        assertThatThrownBy(() -> kept.get(0).put(EMPTY, EMPTY)).hasMessageContaining("lent to a call that has ended");
        assertThat(machine.contents()).isEqualTo(Map.of("01", "0a"));
    }

    private static void catching(Runnable read, List<RuntimeException> caught) {
        try {
            read.run();
        } catch (RuntimeException failure) {
            caught.add(failure);
        }
    }

    private Puppet open(Optional<Folder> checkpoint) throws IOException {
        Puppet next = new Puppet();
        opened.add(next);
        openedAt = next.open(checkpoint, folders.next());
        return next;
    }

    private static byte[] written(Snapshot snapshot) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            snapshot.writeTo(out);
        } finally {
            snapshot.close();
        }
        return out.toByteArray();
    }

    private static Map<String, String> toMap(Iterable<ReadableRows.Row> rows) {
        Map<String, String> map = new TreeMap<>();
        rows.forEach(row -> map.put(HEX.formatHex(row.key()), HEX.formatHex(row.value())));
        return map;
    }

    private static byte[] bytes(String hex) {
        return HEX.parseHex(hex);
    }
}
