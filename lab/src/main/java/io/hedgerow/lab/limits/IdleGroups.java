package io.hedgerow.lab.limits;

import io.hedgerow.lab.local.Workspace;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * What many idle groups cost, beside one. Each has applied a command, and each figure is the greatest over the members.
 */
public record IdleGroups(
        int groups,
        int heapLimitMib,
        double secondsToCreate,
        long threadsWithOneGroup,
        long threadsWithAllGroups,
        double heapWithOneGroupMib,
        double heapWithAllGroupsMib,
        long heapBytesPerGroup) {

    private static final Duration REST = Duration.ofSeconds(3);

    public static IdleGroups measure(Rig rig, int groups) throws IOException, InterruptedException {
        try (Workspace workspace = Workspace.under(rig.tempParent())) {
            List<MemberProcess> members = rig.start(workspace, State.IN_MEMORY, 1);
            useEach(members);
            Usage one = Rig.greatestUsage(members);

            rig.progress().accept("creating " + groups + " groups");
            long start = System.nanoTime();
            for (MemberProcess member : members) member.ask(Request.OPEN_GROUPS, groups);
            double secondsToCreate = Usage.secondsSince(start);
            rig.progress().accept("writing to each");
            useEach(members);

            Usage all = Rig.greatestUsage(members);
            return new IdleGroups(
                    groups,
                    rig.heapMib(),
                    secondsToCreate,
                    one.threads(),
                    all.threads(),
                    Usage.mib(one.heapBytes()),
                    Usage.mib(all.heapBytes()),
                    (all.heapBytes() - one.heapBytes()) / (groups - 1));
        }
    }

    private static void useEach(List<MemberProcess> members) throws IOException, InterruptedException {
        members.get(0).ask(Request.WRITE_SINGLY, 1);
        Rig.askAll(members, Request.BARRIER);
        Thread.sleep(REST.toMillis());
    }
}
