package io.hedgerow.internal.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.hedgerow.internal.wire.Checksums;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rows of the table in {@link SegmentRecovery}. */
class SegmentRecoveryTest extends LogFixture {
    @BeforeEach
    void start() throws IOException {
        assertThat(restart().events).isEmpty();
    }

    /** The finding stands through restarts, and the log goes on after it. */
    private Findings expect(String events) throws IOException {
        Findings first = restart();
        assertThat(first).hasToString(events);
        assertThat(restart()).hasToString(events);
        long added = next;
        commit(1);
        disk.losePower();
        assertThat(restart()).hasToString(events.isEmpty() ? "" + added : events + ", " + added);
        assertThat(log.read(added)).isEqualTo(payload(added));
        return first;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # what follows record 2 | its flaw | finding
            nothing        | torn    | 1
            same commit    | torn    | 1
            later commit   | torn    | 1, lost, 3
            nothing        | payload | 1, damaged 2
            nothing        | header  | 1, lost
            same commit    | payload | 1, damaged 2, 3
            same commit    | header  | 1, lost, 3
            later commit   | payload | 1, damaged 2, 3
            later commit   | header  | 1, lost, 3
            idle           | payload | 1, damaged 2
            idle           | header  | 1, lost
            close          | payload | 1, damaged 2
            restart        | payload | 1, damaged 2
            later segment  | payload | 1, damaged 2, 3, 4, 5
            later segment  | header  | 1, lost, 3, 4, 5
            """)
    void aFlawIsDamageIfAnythingSaysThatItWasWritten(String follows, String flaw, String finding) throws IOException {
        commit(1);
        commit(follows.equals("same commit") ? 2 : follows.equals("later segment") ? 4 : 1);
        switch (follows) {
            case "later commit" -> commit(1);
            case "idle" -> log.idle();
            case "close" -> log.close();
            case "restart" -> restart();
            default -> {}
        }
        if (flaw.equals("header")) spoilHeader(2);
        else if (flaw.equals("torn")) tear(2);
        else spoilPayload(2);
        expect(finding);
    }

    @Test
    void damageNamesItsPlaceAndOwnerAndCannotBeRead() throws IOException {
        commit(2);
        log.idle();
        spoilPayload(2);
        assertThat(restart().places)
                .containsExactly("record 2 at byte 1024 of /data/" + fileOf(2) + " of group 7 with tag 102");
        assertThatIOException().isThrownBy(() -> log.read(2)).withMessageContaining("damaged");
    }

    @Test
    void damageAndATornTailAreToldApartInOneFile() throws IOException {
        commit(2);
        commit(2);
        spoilHeader(1);
        tear(3);
        expect("lost, 2");
    }

    @Test
    void aTornFirstRecordLeavesAnEmptySegmentThatIsReplaced() throws IOException {
        commit(4);
        commit(3);
        tear(5);
        expect("1, 2, 3, 4");
        assertThat(disk.segments()).hasSize(2);
    }

    @Test
    void aDroppedTailStaysDroppedEvenIfTheNextFileIsLost() throws IOException {
        commit(1);
        commit(3);
        tear(2);
        restart();
        commit(5);
        disk.delete(disk.segments().get(1));
        expect("1, lost, 6");
    }

    @Test
    void whatAFailedSyncLeftInTheCacheIsWrittenAgain() throws IOException {
        for (int seed = 0; seed < 10; seed++) {
            disk = new FaultyDisk(seed);
            restart();
            commit(1);
            disk.failAt = disk.changes + 2;
            assertThatIOException().isThrownBy(() -> commit(3)).withMessageContaining("cannot sync");
            disk.failAt = Long.MAX_VALUE;
            assertThatIOException().isThrownBy(log::sync);

            assertThat(restart()).hasToString("1, 2, 3, 4");
            disk.losePower();
            assertThat(restart()).hasToString("1, 2, 3, 4");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"1 | lost, 5, 6, 7, 8, 9", "5 | 1, 2, 3, 4, lost, 9", "9 | 1, 2, 3, 4, 5, 6, 7, 8, lost"})
    void aMissingSegmentIsLost(int record, String finding) throws IOException {
        commit(9);
        disk.delete(fileOf(record));
        expect(finding);
        assertThat(next).isGreaterThan(10);
    }

    @Test
    void theOnlySegmentIsMissed() throws IOException {
        commit(1);
        disk.delete(fileOf(1));
        assertThat(expect("lost").places.get(0)).contains("/data/log-0000000000000000001-*", "missing");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | 1536 | 1, 2, lost, 5, 6
            1 | 0    | lost, 5, 6
            5 | 1024 | 1, 2, 3, 4, 5, lost
            5 | 1200 | 1, 2, 3, 4, 5, damaged 6, lost
            5 | 0    | 1, 2, 3, 4, lost
            """)
    void aTruncatedSegmentIsLost(int record, int size, String finding) throws IOException {
        commit(6);
        disk.replace(fileOf(record), Arrays.copyOf(disk.bytes(fileOf(record)), size));
        expect(finding);
    }

    @Test
    void aDamagedFileHeaderLosesNothingEvenInItsVersion() throws IOException {
        commit(6);
        disk.flip(fileOf(1), 11, 1);
        disk.zero(fileOf(5), 0, SECTOR);
        expect("1, 2, 3, 4, 5, 6");
    }

    @Test
    void anOverwrittenNewestSegmentIsLost() throws IOException {
        commit(6);
        disk.zero(fileOf(5), 0, SEGMENT_BYTES);
        expect("1, 2, 3, 4, lost");
    }

    @Test
    void leftoversAreDeletedAndOtherFilesLeftAlone() throws IOException {
        commit(9);
        String discarded = fileOf(1);
        byte[] content = disk.bytes(discarded).clone();
        log.discardBefore(9);
        disk.replace(discarded, content);
        disk.replace("identity", new byte[1]);
        assertThat(restart()).hasToString("9");
        assertThat(disk.list()).hasSize(3).contains("identity").doesNotContain(discarded);
    }

    @Test
    void aMissingSpanIsRebuilt() throws IOException {
        commit(5);
        disk.delete("log-span-" + Segment.digits(1) + "-" + Segment.digits(5));
        expect("1, 2, 3, 4, 5");
    }

    @Test
    void anotherFormatIsRefusedBeforeAnythingChanges() throws IOException {
        commit(5);
        runBackground();
        ByteBuffer header = ByteBuffer.wrap(disk.bytes(fileOf(5))).putInt(8, 2);
        header.putInt(12, Checksums.crc32c(header.array(), 0, 12));
        long changes = disk.changes;
        assertThatIOException().isThrownBy(this::restart).withMessageContainingAll(fileOf(5), "format 2");
        log.close();
        assertThat(disk.changes).isEqualTo(changes);
    }

    @Test
    void anUnknownLogFileIsRefusedBeforeAnythingChanges() throws IOException {
        commit(1);
        disk.replace("log-index", new byte[1]);
        long changes = disk.changes;
        assertThatIOException().isThrownBy(this::restart).withMessageContaining("/data/log-index");
        assertThat(disk.changes).isEqualTo(changes);
    }

    @Test
    void aPayloadThatCopiesTheLogsOwnHeadersIsNotTakenForRecords() throws IOException {
        log.append(7, 0, new byte[0]);
        log.sync();
        byte[] copy = new byte[4 + RecordHeader.BYTES]; // aligned as a real header would be
        System.arraycopy(disk.bytes(fileOf(1)), SECTOR, copy, 4, RecordHeader.BYTES);
        log.append(7, 0, copy);
        log.append(7, 0, new byte[0]);
        log.sync();
        log.idle();
        disk.flip(fileOf(1), SECTOR + RecordHeader.space(0), 0);
        expect("1, lost, 3");
    }

    @Test
    void aRecycledFilesOldRecordsAreNotTakenForNewOnes() throws IOException {
        commit(8);
        log.discardBefore(5);
        commit(1);
        byte[] recycled = disk.bytes(disk.segments().get(1));
        assertThat(Arrays.copyOfRange(recycled, offsetOf(2) + RecordHeader.BYTES, offsetOf(3)))
                .isEqualTo(payload(2));
        expect("5, 6, 7, 8, 9");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            # number,   synced before, length
            2,          2,             -52
            2,          2,             -1
            2,          2,             2147483647
            2,          9999999999,    460
            1000000000, 1000000000,    460
            1,          1,             460
            -1,         -1,            460
            """)
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void anImpossibleHeaderIsABadOneThoughItsChecksumIsRight(long number, long syncedBefore, int length)
            throws IOException {
        commit(3);
        log.idle();
        forgeSecondHeader(number, syncedBefore, length);
        assertThatIOException().isThrownBy(() -> log.read(2));
        expect("1, lost, 3");
    }

    @Test
    void anImpossibleFileHeaderIsABadOneThoughItsChecksumIsRight() throws IOException {
        commit(3);
        new FileHeader(SEGMENT_BYTES, Long.MAX_VALUE, false).write(disk.open(fileOf(1)));
        expect("1, 2, 3");
    }

    @Test
    void aRecordThatItsReaderCannotParseIsRefusedByName() throws IOException {
        commit(1);
        SegmentedLog reopened = new SegmentedLog(disk, SEGMENT_BYTES, background::add, 42);
        assertThatIOException()
                .isThrownBy(() -> reopened.recover(new io.hedgerow.internal.storage.GroupRecovery()))
                .withMessageContainingAll("record 1 at byte 512", "unknown kind");
    }

    private void forgeSecondHeader(long number, long syncedBefore, int length) {
        ByteBuffer file = ByteBuffer.wrap(disk.bytes(fileOf(2)));
        long salt = file.getLong(offsetOf(2) + 8);
        int payloadChecksum = file.getInt(offsetOf(2) + 4);
        new RecordHeader(offsetOf(2), payloadChecksum, number, syncedBefore, length, 7, 0)
                .put(file.position(offsetOf(2)), salt);
        disk.replace(fileOf(2), file.array());
    }
}
