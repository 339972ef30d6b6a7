package io.hedgerow.lab.limits;

import io.hedgerow.lab.local.Workspace;
import java.io.IOException;
import java.util.List;

/**
 * What a long log costs. A group's commands are written one after another, so each takes a slot of its own.
 *
 * @param secondsToRestart from launching a new JVM, after a kill, until every group answers a linearizable read
 */
public record RetainedSlots(
        int groups,
        int heapLimitMib,
        long slotsWritten,
        long slotsKept,
        double heapMib,
        double diskMib,
        double secondsToRestart,
        long slotsKeptAfterRestart,
        double heapAfterRestartMib) {

    private static final int PARTS = 10;

    public static RetainedSlots measure(Rig rig, int slots, int groups) throws IOException {
        try (Workspace workspace = Workspace.under(rig.tempParent())) {
            List<MemberProcess> members = rig.start(workspace, State.IN_MEMORY, groups);
            MemberProcess member = members.get(0);
            long perPart = (slots - 1L) / ((long) groups * PARTS) + 1;
            for (int part = 1; part <= PARTS; part++) {
                member.ask(Request.WRITE_SINGLY, perPart);
                rig.progress().accept("wrote " + part * perPart * groups + " slots");
            }
            long[] before = member.ask(Request.POSITIONS);
            Usage usage = Rig.greatestUsage(members);
            long disk = member.diskBytes();

            member.close();
            long start = System.nanoTime();
            member.restart();
            member.ask(Request.OPEN_GROUPS, groups);
            member.ask(Request.BARRIER);
            double secondsToRestart = Usage.secondsSince(start);
            long[] after = member.ask(Request.POSITIONS);
            if (after[0] != before[0]) {
                throw new IllegalStateException(
                        "it applied " + before[0] + " commands, and after restarting " + after[0]);
            }
            return new RetainedSlots(
                    groups,
                    rig.heapMib(),
                    before[0],
                    before[1],
                    Usage.mib(usage.heapBytes()),
                    Usage.mib(disk),
                    secondsToRestart,
                    after[1],
                    Usage.mib(member.usage().heapBytes()));
        }
    }
}
