package io.hedgerow.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.api.Folder;
import io.hedgerow.kv.engine.Cursor;
import io.hedgerow.kv.engine.Engine;
import io.hedgerow.kv.engine.Frozen;
import io.hedgerow.kv.engine.Row;
import io.hedgerow.sim.parts.LocalFolder;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

/** The contract, and what is particular to RocksDB. */
class RocksEngineTest extends EngineContract {
    private static final int MIB = 1 << 20;

    private long appended;

    @Override
    Engine.Opener opener() {
        return RocksEngine::open;
    }

    @Test
    void aPreparedCheckpointFlushesNothingAndLinksOnlyWhatNeverChanges() throws IOException {
        Folder work = folders.next();
        engine = open(Optional.empty(), work);
        writeAtRandom(20);
        engine.prepareCheckpoint();
        List<String> flushed = named(work, ".sst");
        writeAtRandom(20);
        Folder checkpoint = checkpoint();
        assertThat(named(checkpoint, ".sst")).isNotEmpty().isEqualTo(flushed);

        Folder nextWork = folders.next();
        open(Optional.of(checkpoint), nextWork);
        for (String name : checkpoint.list()) {
            assertThat(Files.getAttribute(Folders.path(checkpoint, name), "unix:nlink"))
                    .as(name)
                    .isEqualTo(name.endsWith(".sst") ? 3 : 1);
        }
        for (String log : named(work, ".log")) assertThat(work.length(log)).isZero();
    }

    @Test
    void moreWritesThanAreKeptAsideStillReachTheCheckpoint() throws IOException {
        engine.prepareCheckpoint();
        for (int write = 0; write < 34; write++) append(MIB);
        Folder checkpoint = checkpoint();
        assertThat(checkpoint.length(RecentWrites.FILE)).isLessThan(100);
        assertThat(countValues(open(Optional.of(checkpoint), folders.next()))).isEqualTo(appended);
    }

    @Test
    void valuesAreWrittenToDiskOnce() throws IOException {
        Map<String, Long> everLinked = new HashMap<>();
        for (int round = 0; round < 24; round++) {
            Frozen view = engine.freeze();
            append(MIB / 2);
            view.close();
            engine.prepareCheckpoint();
            Folder checkpoint = checkpoint();
            for (String name : named(checkpoint, ".sst")) everLinked.put(name, checkpoint.length(name));
        }
        assertThat(everLinked.values().stream().mapToLong(Long::longValue).sum())
                .isBetween(12L * MIB, 14L * MIB);
    }

    /** RocksDB itself would open the state before the record, in silence. */
    @Test
    void everyFlippedBitOfAManifestIsFound() throws IOException {
        writeAtRandom(20);
        Folder checkpoint = checkpoint();
        String manifest = named(checkpoint, Manifest.PREFIX).get(0);
        Folder work = folders.next();
        for (long offset = 0; offset < checkpoint.length(manifest); offset++) {
            int bit = random.nextInt(Byte.SIZE);
            Folders.flipBit(checkpoint, manifest, offset, bit);
            assertThatThrownBy(() -> open(Optional.of(checkpoint), work)).isInstanceOf(DamagedStateException.class);
            Folders.flipBit(checkpoint, manifest, offset, bit);
        }
    }

    @Test
    void aManifestOfManyBlocksIsCopiedAndSoIsOneThatHasBeenReplaced() throws IOException {
        List<String> manifests = new ArrayList<>();
        Folder checkpoint = null;
        for (int round = 0; round < 12; round++) {
            byte[] key = new byte[15_001]; // the manifest holds each file's first and last key
            key[1] = (byte) round;
            engine.write(List.of(new Row(key, new byte[0])));
            checkpoint = checkpoint();
            manifests.addAll(named(checkpoint, Manifest.PREFIX));
        }
        assertThat(manifests.get(0)).isNotEqualTo(manifests.get(11));
        assertThat(contentsOf(open(Optional.of(checkpoint), folders.next()))).hasSize(12);
    }

    @Test
    void damageToTheWorkFolderNeverEntersACheckpoint() throws IOException {
        Folder work = folders.next();
        engine = open(Optional.empty(), work);
        writeAtRandom(20);
        engine.prepareCheckpoint();
        Folders.flipBit(work, named(work, Manifest.PREFIX).get(0), 5, 6);
        assertThatThrownBy(this::checkpoint).isInstanceOf(DamagedStateException.class);
    }

    @Test
    void aCursorThatHasMetDamageNeverSaysThatItHasEnded() throws IOException {
        append(MIB);
        Folder checkpoint = folders.copyOf(checkpoint());
        for (String name : named(checkpoint, ".sst")) {
            if (checkpoint.length(name) > MIB) Folders.flipBit(checkpoint, name, MIB / 2, 0);
        }
        Cursor cursor = open(Optional.of(checkpoint), folders.next()).freeze().scan(new byte[1], new byte[] {2});
        assertThatThrownBy(() -> count(cursor)).isInstanceOf(DamagedStateException.class);
        assertThatThrownBy(cursor::next).isInstanceOf(DamagedStateException.class);
        assertThatThrownBy(cursor::value).isInstanceOf(DamagedStateException.class);
    }

    @Test
    void misuseOfAViewOrCursorThrows() {
        append(1024);
        Frozen view = engine.freeze();
        Cursor cursor = view.scan(new byte[1], new byte[] {2});
        assertThatThrownBy(cursor::key).isInstanceOf(NoSuchElementException.class);
        assertThat(count(cursor)).isOne();
        assertThatThrownBy(cursor::value).isInstanceOf(NoSuchElementException.class);
        view.close();
        assertThatThrownBy(cursor::next).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> view.get(new byte[1])).isInstanceOf(IllegalStateException.class);
    }

    /** Repeated, because how much the buffers hold depends on how far the flushes lag. */
    @RepeatedTest(5)
    void manyEnginesStayWithinOneBudgetAndGiveItBack() throws IOException {
        RocksMemory memory = RocksMemory.ofBytes(8 * MIB);
        List<Engine> engines = new ArrayList<>();
        try {
            for (int count = 0; count < 6; count++) {
                engine = RocksEngine.opener(memory).open(Optional.empty(), folders.next());
                engines.add(engine);
                for (int write = 0; write < 48; write++) {
                    append(64 << 10);
                    assertThat(memory.usedBytes()).isLessThanOrEqualTo(memory.limitBytes());
                }
                assertThat(countValues(engine)).isEqualTo(3 << 10);
                assertThat(memory.usedBytes()).isPositive().isLessThanOrEqualTo(memory.limitBytes());
            }
        } finally {
            engines.forEach(Engine::close);
        }
        assertThat(memory.usedBytes()).isZero();
    }

    @Test
    void aFullDiskFailsWritesAndCheckpointsWithoutWaitingAndLosesNoCheckpoint() throws IOException {
        try (SmallVolume volume = SmallVolume.mount(dir, "size=16m")) {
            folders = new Folders(volume.root());
            engine = open(Optional.empty(), folders.next());
            append(MIB);
            Folder saved = checkpoint();
            append(MIB);
            Folder target = folders.next();
            Path ballast = volume.root().resolve("ballast");
            assertThatThrownBy(() -> Files.write(ballast, new byte[16 * MIB])).isInstanceOf(IOException.class);

            assertThatThrownBy(() -> engine.checkpoint(target)).isInstanceOf(DiskFullException.class);
            assertThatThrownBy(() -> append(1024))
                    .isInstanceOf(UncheckedIOException.class)
                    .hasCauseInstanceOf(DiskFullException.class);
            assertThat(countValues(engine)).isEqualTo(2048);
            engine.close();

            Files.delete(ballast);
            engine = open(Optional.of(saved), folders.next());
            assertThat(countValues(engine)).isEqualTo(1024);
            append(MIB);
            checkpoint();
            engine.close();
        }
    }

    /** RocksDB itself would hold the write until there was room. */
    @Test
    void aWriteThatWaitsForACompactionWithNoRoomFails() throws IOException {
        try (SmallVolume volume = SmallVolume.mount(dir, "size=12m")) {
            engine = open(Optional.empty(), new LocalFolder(volume.root().resolve("work")));
            engine.write(List.of(new Row(new byte[] {3}, new byte[8 * MIB])));
            List<Row> around = List.of(new Row(new byte[] {2}, new byte[1]), new Row(new byte[] {4}, new byte[1]));
            assertThatThrownBy(() -> {
                        for (int files = 0; files < 500; files++) {
                            engine.write(around);
                            engine.prepareCheckpoint();
                        }
                    })
                    .satisfiesAnyOf(
                            failure -> assertThat(failure).isInstanceOf(DiskFullException.class),
                            failure -> assertThat(failure).hasCauseInstanceOf(DiskFullException.class));
            engine.close();
        }
    }

    @Test
    void openingOnAFullDiskSaysSo() throws IOException {
        try (SmallVolume volume = SmallVolume.mount(dir, "size=4k")) {
            Files.write(volume.root().resolve("ballast"), new byte[4096]);
            Folder work = new LocalFolder(volume.root().resolve("work"));
            assertThatThrownBy(() -> open(Optional.empty(), work)).isInstanceOf(DiskFullException.class);
        }
    }

    /** Writes values of 1 KiB in ascending order, each with a row in an index, as the store does. */
    private void append(int bytes) {
        List<Row> values = new ArrayList<>();
        for (int row = 0; row < bytes / 1024; row++) {
            byte[] value = new byte[1024];
            random.nextBytes(value);
            values.add(new Row(
                    ByteBuffer.allocate(9).put((byte) 1).putLong(appended++).array(), value));
        }
        values.add(new Row(new byte[] {2, (byte) random.nextInt()}, new byte[8]));
        engine.write(values);
    }

    private static long countValues(Engine engine) {
        try (Frozen view = engine.freeze();
                Cursor cursor = view.scan(new byte[1], new byte[] {2})) {
            return count(cursor);
        }
    }

    private static long count(Cursor cursor) {
        long rows = 0;
        while (cursor.next()) rows++;
        return rows;
    }

    private static List<String> named(Folder folder, String part) throws IOException {
        return folder.list().stream().filter(name -> name.contains(part)).toList();
    }
}
