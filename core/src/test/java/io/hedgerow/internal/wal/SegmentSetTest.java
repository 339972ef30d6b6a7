package io.hedgerow.internal.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.invariant.InvariantViolation;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class SegmentSetTest extends LogFixture {
    @Test
    void aSegmentThatWouldHideRecordsIsRefusedBeforeAnyFileChanges() throws IOException {
        SegmentSet files = recoverSixRecords();
        List<String> names = disk.list();
        for (long first : List.of(3L, 5L)) {
            assertThatThrownBy(() -> files.add("log-spare-1", first, 1))
                    .isInstanceOf(InvariantViolation.class)
                    .hasMessageContaining("would hide records");
        }
        assertThat(disk.list()).isEqualTo(names);
    }

    @Test
    void aRecordNumberIsGivenOutOnceAndInItsOwnSegment() throws IOException {
        Segment newest = recoverSixRecords().segments().lastEntry().getValue();
        assertThatThrownBy(() -> newest.index(6, offsetOf(7))).isInstanceOf(InvariantViolation.class);
        assertThatThrownBy(() -> newest.index(4, offsetOf(7))).isInstanceOf(InvariantViolation.class);
        assertThat(newest.read(6)).isEqualTo(payload(6));
    }

    private SegmentSet recoverSixRecords() throws IOException {
        restart();
        commit(6);
        SegmentSet files = new SegmentSet(disk);
        new SegmentRecovery(files, new Findings(), "log-").run();
        return files;
    }
}
