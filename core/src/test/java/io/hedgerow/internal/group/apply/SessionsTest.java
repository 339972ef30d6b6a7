package io.hedgerow.internal.group.apply;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.history.SessionEntry;
import io.hedgerow.internal.history.SessionEntry.Verdict;
import io.hedgerow.internal.wire.Decoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SessionsTest {
    private final List<Long> applied = new ArrayList<>();
    private Sessions sessions = new Sessions();
    private long position;
    private byte[] reply = {9};

    private long open() {
        sessions.apply(SessionEntry.opening(), ++position, null);
        return position;
    }

    /** Returns the verdict, with the result's position if there is one. */
    private String attempt(long session, long sequence, long floor) {
        SessionEntry entry = new SessionEntry(session, sequence, floor, 0, ByteBuffer.allocate(1));
        Decoder answer = new Decoder(
                sessions.apply(SessionEntry.read(ByteBuffer.wrap(entry.toBytes())), ++position, (machine, command) -> {
                    applied.add(sequence);
                    return reply;
                }));
        Verdict verdict = answer.choice(Verdict.ALL);
        return verdict == Verdict.DONE ? "DONE at " + answer.varint() : verdict.name();
    }

    private int snapshotAndRestore() throws IOException {
        ByteArrayOutputStream image = new ByteArrayOutputStream();
        sessions.freeze().writeTo(image);
        sessions = new Sessions();
        sessions.restore(new Decoder(image.toByteArray()));
        return image.size();
    }

    @Test
    void aRetryGetsTheFirstResultUntilTheClientHasIt() throws IOException {
        snapshotAndRestore();
        assertThat(sessions.isUnused()).isTrue();
        long session = open();
        assertThat(sessions.isUnused()).isFalse();
        assertThat(attempt(session, 2, 1)).isEqualTo("EARLY");
        assertThat(attempt(session, 1, 1)).isEqualTo("DONE at 3");
        snapshotAndRestore();
        assertThat(attempt(session, 1, 1)).isEqualTo("DONE at 3");
        assertThat(attempt(session, 2, 2)).isEqualTo("DONE at 5");
        assertThat(attempt(session, 1, 1)).isEqualTo("FORGOTTEN");
        assertThat(applied).containsExactly(1L, 2L);
        assertThat(LongStream.rangeClosed(2, 6).filter(sessions.voidRuns::contains))
                .containsExactly(2L, 4L, 6L);
    }

    @Test
    void aCommandThatWasGivenUpOnNeitherBlocksNorAppliesLate() {
        long session = open();
        assertThat(attempt(session, 1L << 60, 1L << 60)).isEqualTo("DONE at 2");
        assertThat(attempt(session, 1, 1)).isEqualTo("FORGOTTEN");
        assertThat(applied).containsExactly(1L << 60);
    }

    @Test
    void aCommandWithNoReplyHereIsStillNotAppliedAgain() {
        long session = open();
        reply = null;
        assertThat(List.of(attempt(session, 1, 1), attempt(session, 1, 1))).containsOnly("FORGOTTEN");
        assertThat(applied).hasSize(1);
    }

    @Test
    void theLeastRecentlyUsedSessionExpiresEvenAfterARestore() throws IOException {
        long first = open();
        long second = open();
        attempt(first, 1, 1);
        snapshotAndRestore();
        for (int opened = 2; opened <= Sessions.MAX_SESSIONS; opened++) open();
        assertThat(attempt(second, 1, 1)).isEqualTo("EXPIRED");
        assertThat(attempt(first, 1, 1)).isEqualTo("DONE at 3");
    }

    @Test
    void resultsAreBoundedInBytes() throws IOException {
        long session = open();
        reply = new byte[1 << 20];
        for (int sequence = 1; sequence <= 40; sequence++) attempt(session, sequence, 1);
        assertThat((long) snapshotAndRestore()).isLessThan(Sessions.MAX_RESULT_BYTES);
        assertThat(attempt(session, 1, 1)).isEqualTo("FORGOTTEN");
        assertThat(attempt(session, 40, 1)).isEqualTo("DONE at 41");
        assertThat(applied).hasSize(40);
    }
}
