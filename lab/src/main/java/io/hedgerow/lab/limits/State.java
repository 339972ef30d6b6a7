package io.hedgerow.lab.limits;

import io.hedgerow.NodeBuilder;
import io.hedgerow.lab.load.KeyValueMachine;
import io.hedgerow.lab.local.LocalCluster;
import java.nio.file.Path;
import java.time.Duration;

/** Where a member keeps its state. */
enum State {
    IN_MEMORY,
    ON_DISK,
    /** In memory, but with no snapshot, so that the log is never trimmed. */
    IN_THE_LOG;

    NodeBuilder keptBy(NodeBuilder member, Path directory) {
        if (this == IN_THE_LOG) {
            member.snapshotAfterBytes(Long.MAX_VALUE).retention(Long.MAX_VALUE, Duration.ofDays(1), Long.MAX_VALUE);
        }
        return member.stateMachine(
                LocalCluster.MACHINE,
                () -> this == ON_DISK ? new FileMachine(directory.resolve("state")) : new KeyValueMachine());
    }
}
