package io.hedgerow.compatibility;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A member with a diary under each protocol, written against release 1.0.0. It snapshots often and keeps little log, so
 * after a restart it reads what the other release stored, and what the other release sends.
 *
 * <p>Its arguments are its name, its client port, its admin port, and each founder as NAME=ADDRESS. It stops at the end
 * of its input.
 */
final class DiaryMember {
    static final String CAUGHT_UP = "has caught up";

    /** Those of release 1.0.0. Later ones are refused at format level 1. */
    static final List<Protocol> PROTOCOLS =
            List.of(Protocol.QUEPAXA, Protocol.MULTI_PAXOS, Protocol.RAFT, Protocol.MENCIUS);

    private DiaryMember() {}

    public static void main(String[] args) throws IOException {
        Map<String, String> founders = new TreeMap<>();
        for (int index = 3; index < args.length; index++)
            founders.put(args[index].split("=")[0], args[index].split("=")[1]);
        try (Node node = Hedgerow.node(args[0])
                .dataDir(Path.of(args[0]))
                .founders(founders)
                .clientPort(args[1])
                .adminPort(args[2])
                .callTimeout(Duration.ofMinutes(1))
                .snapshotAfterBytes(2000)
                .retention(10, Duration.ofHours(1), 1 << 20)
                .stateMachine("diary", Diary::new)
                .start()) {
            for (Protocol protocol : PROTOCOLS) {
                Group group = node.createGroup(
                                protocol.toString(), GroupOptions.of("diary").withProtocol(protocol))
                        .join();
                group.barrier(Consistency.LINEARIZABLE).join();
            }
            System.out.println(CAUGHT_UP);
            System.in.readAllBytes();
        }
    }
}
