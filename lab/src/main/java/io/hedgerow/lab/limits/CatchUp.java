package io.hedgerow.lab.limits;

import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.local.Workspace;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * How a member that missed all of a large on-disk state catches up while another member goes on writing.
 *
 * @param secondsToCatchUp from launching its JVM until it has applied what the writer had a moment before
 * @param bySnapshot false if the others' logs still reached back far enough
 */
public record CatchUp(
        int heapLimitMib,
        double stateMib,
        double secondsToCatchUp,
        boolean bySnapshot,
        double heapAfterwardsMib,
        long meanwhileWritesPerS,
        long slowestWriteMs,
        long writeErrors) {

    private static final int FILL_BYTES = 64 << 10;
    private static final int OUTSTANDING = 64;
    private static final int SPELL_MILLIS = 250;
    private static final Duration PATIENCE = Duration.ofMinutes(30);

    public static CatchUp measure(Rig rig, long stateBytes) throws IOException {
        try (Workspace workspace = Workspace.under(rig.tempParent())) {
            List<MemberProcess> members = rig.start(workspace, State.ON_DISK, 1);
            MemberProcess writer = members.get(0);
            MemberProcess late = members.get(2);
            late.close();
            rig.progress().accept("writing " + (stateBytes >> 20) + " MiB while one member is down");
            long filled = writer.fill(stateBytes, OUTSTANDING, FILL_BYTES, SPELL_MILLIS);

            rig.progress().accept("starting the member that missed it");
            long start = System.nanoTime();
            late.restart();
            WriteSummary meanwhile = writeUntilCaughtUp(writer, late, start);
            double seconds = Usage.secondsSince(start);

            long length = writer.ask(Request.QUERY, 0)[0];
            List<long[]> checksums = Rig.askAll(List.of(writer, late), Request.QUERY, length);
            if (!Arrays.equals(checksums.get(0), checksums.get(1))) {
                throw new IllegalStateException("the member that caught up holds a different state");
            }
            return new CatchUp(
                    rig.heapMib(),
                    Usage.mib(filled),
                    seconds,
                    late.ask(Request.SNAPSHOTS_FETCHED)[0] > 0,
                    Usage.mib(late.usage().heapBytes()),
                    Math.round(meanwhile.acknowledged() / seconds),
                    meanwhile.slowestMillis(),
                    meanwhile.errors());
        }
    }

    private static WriteSummary writeUntilCaughtUp(MemberProcess writer, MemberProcess late, long start)
            throws IOException {
        WriteSummary written = WriteSummary.NOTHING;
        late.send(Request.OPEN_GROUPS, 1);
        long goal = Long.MAX_VALUE;
        while (System.nanoTime() - start < PATIENCE.toNanos()) {
            long reached = writer.ask(Request.POSITIONS)[0];
            written = written.plus(
                    WriteSummary.of(writer.ask(Request.WRITE, OUTSTANDING, Workload.DEFAULT_BYTES, SPELL_MILLIS)));
            if (!late.hasAnswered()) continue;
            long[] positions = late.receive();
            if (positions.length > 0 && positions[0] >= goal) return written;
            goal = reached;
            late.send(Request.POSITIONS);
        }
        throw new IllegalStateException("the member had not caught up after " + PATIENCE.toMinutes() + " minutes");
    }
}
