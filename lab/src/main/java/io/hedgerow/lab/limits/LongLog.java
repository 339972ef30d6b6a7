package io.hedgerow.lab.limits;

import io.hedgerow.lab.local.Workspace;
import java.io.IOException;
import java.util.List;

/** Recovery and catching up with no snapshot, from as much log as lies between two snapshots and from ten times that. */
public record LongLog(int heapLimitMib, List<Timing> logs) {
    private static final int TIMES_LONGER = 10;
    private static final int COMMAND_BYTES = 100;
    private static final int OUTSTANDING = 1_024;
    private static final int SPELL_MILLIS = 50;

    /** Both times run from the launch of a member's JVM until it has applied everything. */
    public record Timing(double logMib, long commands, double secondsToReplay, double secondsToCatchUp) {}

    public static LongLog measure(Rig rig, long usualBytes) throws IOException {
        return new LongLog(rig.heapMib(), List.of(time(rig, usualBytes), time(rig, TIMES_LONGER * usualBytes)));
    }

    private static Timing time(Rig rig, long bytes) throws IOException {
        try (Workspace workspace = Workspace.under(rig.tempParent())) {
            List<MemberProcess> members = rig.start(workspace, State.IN_THE_LOG, 1);
            MemberProcess writer = members.get(0);
            MemberProcess late = members.get(2);
            late.close();
            rig.progress().accept("writing " + (bytes >> 20) + " MiB while one member is down");
            long commands = writer.fill(bytes, OUTSTANDING, COMMAND_BYTES, SPELL_MILLIS) / COMMAND_BYTES;
            long position = writer.ask(Request.POSITIONS)[0];

            double catchingUp = secondsToReach(late, position);
            if (late.ask(Request.SNAPSHOTS_FETCHED)[0] > 0) throw new IllegalStateException("it fetched a snapshot");
            writer.close();
            double replaying = secondsToReach(writer, position);
            return new Timing(Usage.mib(commands * COMMAND_BYTES), commands, replaying, catchingUp);
        }
    }

    private static double secondsToReach(MemberProcess member, long position) throws IOException {
        long start = System.nanoTime();
        member.restart();
        member.ask(Request.OPEN_GROUPS, 1);
        member.ask(Request.REACH, position);
        return Usage.secondsSince(start);
    }
}
