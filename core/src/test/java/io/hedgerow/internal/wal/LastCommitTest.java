package io.hedgerow.internal.wal;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.env.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No sync mark covers the last commit before a crash, yet damage to it must not pass for a torn write. */
class LastCommitTest extends LogFixture {
    private static final int SEEDS = 3000;

    private Random random;
    private int start;
    private int end;

    @Test
    void aFlippedBitIsReportedOrHarmless() throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            commitRecordsOfAnySize(seed);
            long appended = next;
            disk.flip(fileOf(1), start + random.nextInt(end - start), random.nextInt(8));
            assertThat(!restart().places.isEmpty() || next == appended)
                    .as("seed %d", seed)
                    .isTrue();
        }
    }

    @Test
    void aSectorThatWasNeverWrittenIsNotTakenForDamage() throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            commitRecordsOfAnySize(seed);
            int from = Math.max(start, start + random.nextInt(end - start) & -SECTOR);
            byte[] old = new byte[SECTOR - from % SECTOR];
            if (random.nextBoolean()) random.nextBytes(old); // as in a recycled file
            try (DiskFile file = disk.open(fileOf(1))) {
                file.write(ByteBuffer.wrap(old), from);
            }
            assertThat(restart().places).as("seed %d", seed).isEmpty();
        }
    }

    @Test
    void anOldSectorThatHoldsNearlyTheSameCommandIsNotTakenForDamage() throws IOException {
        random = new Random(1);
        disk = new FaultyDisk(1);
        restart();
        end = FileHeader.BYTES + append(700);
        log.sync();
        disk.flip(fileOf(1), end - 20, 0);
        try (DiskFile file = disk.open(fileOf(1))) {
            file.write(ByteBuffer.allocate(Long.BYTES), end); // the end mark went with the sector
        }
        assertThat(restart().places).isEmpty();
    }

    /** Wherever the header is cut, the old sector holds the same but for one bit, and then something else. */
    @ParameterizedTest
    @ValueSource(ints = {0, 10, 700})
    void norIsOneThatHoldsNearlyTheEndOfTheSameHeader(int payloadBytes) throws IOException {
        for (int inFirstSector = 24; inFirstSector < RecordHeader.BYTES; inFirstSector += RecordHeader.ALIGNMENT) {
            random = new Random(1);
            disk = new FaultyDisk(1);
            restart();
            start = 2 * SECTOR - inFirstSector;
            append(start - FileHeader.BYTES - RecordHeader.BYTES);
            log.sync();
            append(payloadBytes);
            log.sync();
            int headerEnd = start + RecordHeader.BYTES;
            disk.flip(fileOf(1), headerEnd - 1, 2);
            try (DiskFile file = disk.open(fileOf(1))) {
                file.write(ByteBuffer.allocate(3 * SECTOR - headerEnd), headerEnd);
            }
            assertThat(restart().places)
                    .as("%d bytes in the first sector", inFirstSector)
                    .isEmpty();
        }
    }

    private void commitRecordsOfAnySize(int seed) throws IOException {
        random = new Random(seed);
        disk = new FaultyDisk(seed);
        restart();
        start = FileHeader.BYTES + append(random.nextInt(300));
        log.sync();
        end = start;
        for (int left = 1 + random.nextInt(2); left > 0; left--) end += append(random.nextInt(700));
        log.sync();
    }

    private int append(int size) throws IOException {
        byte[] payload = new byte[size];
        random.nextBytes(payload);
        log.append(7, 100 + next++, payload);
        return RecordHeader.space(size);
    }
}
