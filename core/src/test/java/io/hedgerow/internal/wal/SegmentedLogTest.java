package io.hedgerow.internal.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SegmentedLogTest extends LogFixture {
    @Test
    void aGroupCommitIsOneWriteAndOneSync() throws IOException {
        restart();
        commit(1);
        disk.writes = 0;
        disk.syncs = 0;
        commit(3);
        log.sync();
        assertThat(List.of(disk.writes, disk.syncs)).containsExactly(1, 1);
        log.idle();
        log.idle();
        assertThat(List.of(disk.writes, disk.syncs)).containsExactly(2, 2);
    }

    @Test
    void aFullDiskAddsNothingAndPasses() throws IOException {
        restart();
        commit(3);
        disk.full = true;
        runBackground();
        commit(1);
        assertThatExceptionOfType(DiskFullException.class).isThrownBy(() -> commit(1));
        assertThat(disk.list()).noneMatch(name -> name.startsWith(SpareFiles.PREFIX));
        assertThat(restart()).hasToString("1, 2, 3, 4");
        assertThatExceptionOfType(DiskFullException.class).isThrownBy(() -> commit(1));
        disk.full = false;
        commit(1);
        assertThat(restart()).hasToString("1, 2, 3, 4, 5");
    }

    @Test
    void aPreparedOrRecycledFileIsUsedWithoutAllocating() throws IOException {
        restart();
        commit(4);
        runBackground();
        disk.full = true;
        commit(4);
        log.discardBefore(log.nextDiscardPoint());
        commit(4);
        assertThat(restart()).hasToString("5, 6, 7, 8, 9, 10, 11, 12");
    }

    @Test
    void aQuietLogStaysSmall() throws IOException {
        log = new SegmentedLog(disk, SegmentedLog.DEFAULT_SEGMENT_BYTES, background::add, 42);
        next = log.recover(new Findings());
        assertThat(disk.list()).isEmpty();
        commit(100);
        assertThat(background).isEmpty();
        assertThat(log.sizeBytes()).isEqualTo(1 << 20);
    }

    @Test
    void aRecordMayExceedASegmentAndTheWriteBuffer() throws IOException {
        restart();
        byte[] large = new byte[(1 << 20) + 3];
        new Random(1).nextBytes(large);
        commit(1);
        log.append(1, 1, large);
        next++;
        commit(1);
        assertThat(log.read(2)).isEqualTo(large);
        assertThat(restart().records.values()).containsExactly(payload(1), large, payload(3));
        assertThatIllegalArgumentException().isThrownBy(() -> log.append(1, 1, new byte[(64 << 20) + 1]));
    }

    @Test
    void discardingBoundsTheFilesAndClosingReleasesThem() throws IOException {
        restart();
        for (int round = 0; round < 10; round++) {
            commit(20);
            log.discardBefore(next);
            runBackground();
            assertThat(disk.list()).hasSizeLessThanOrEqualTo(5);
            assertThat(log.sizeBytes()).isEqualTo(SEGMENT_BYTES);
        }
        log.close();
        assertThat(disk.openFiles).isZero();
    }
}
