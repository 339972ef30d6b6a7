package io.hedgerow.internal.wal;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;

/** A log on a {@link FaultyDisk}, with segments that hold four standard records of one sector each. */
abstract class LogFixture {
    static final int SECTOR = 512;
    static final int SEGMENT_BYTES = 5 * SECTOR;

    final Queue<Runnable> background = new ArrayDeque<>();
    FaultyDisk disk = new FaultyDisk(1);
    SegmentedLog log;
    long next;

    /** Starts afresh without closing, as after {@code kill -9}. */
    Findings restart() throws IOException {
        background.clear();
        log = new SegmentedLog(disk, SEGMENT_BYTES, background::add, 42);
        Findings findings = new Findings();
        next = log.recover(findings);
        return findings;
    }

    /** Appends standard records as one group commit. */
    void commit(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            log.append(7, 100 + next, payload(next));
            next++;
        }
        log.sync();
    }

    void runBackground() {
        while (!background.isEmpty()) background.remove().run();
    }

    static byte[] payload(long number) {
        byte[] bytes = new byte[SECTOR - RecordHeader.BYTES];
        new Random(number).nextBytes(bytes);
        return bytes;
    }

    String fileOf(int record) {
        return disk.segments().get((record - 1) / 4);
    }

    static int offsetOf(int record) {
        return SECTOR * (1 + (record - 1) % 4);
    }

    void spoilHeader(int record) {
        disk.flip(fileOf(record), offsetOf(record) + 20, 0);
    }

    /** Leaves the record's sector as it was before it was written. */
    void tear(int record) {
        disk.zero(fileOf(record), offsetOf(record), offsetOf(record) + SECTOR);
    }

    void spoilPayload(int record) {
        disk.flip(fileOf(record), offsetOf(record) + 200, 0);
    }
}
