package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A client of release 1.0.0 knows nothing of placement, hosts or the later protocols. */
@Tag("thorough")
class OldClientIT {
    private static final int WRITES_PER_STEP = 20;

    @Test
    void itsCommandsAreRelayedOnceAndInOrderWhileTheirGroupsMove(@TempDir Path dir, @TempDir Path scratch)
            throws Exception {
        Release previous = Release.previous(scratch);
        String address = "127.0.0.1:" + FreePorts.next();
        try (Members members = new Members(dir, "a", "b", "c", "d")) {
            Node a = members.start(members.describe("a").clientPort(address).allowClientsToAdminister());
            for (String name : List.of("b", "c", "d")) members.start(name);
            List<Group> groups = DiaryMember.PROTOCOLS.stream()
                    .map(protocol -> a.createGroup(
                                    protocol.toString(),
                                    GroupOptions.of("diary")
                                            .withProtocol(protocol)
                                            .withReplicas(3))
                            .join())
                    .toList();
            a.cluster().add("h", "h:7000", Member.Role.HOST).join();
            assertThat(a.cluster().placements().join())
                    .anyMatch(group -> !group.voters().contains("a"));

            List<String> acknowledged;
            try (Program writer = previous.run(dir, DiaryWriter.class, "old", address)) {
                awaitWrites(writer);
                a.cluster().remove("d").join();
                awaitWrites(writer);
                acknowledged = writer.feed(new byte[0]).awaitSuccess().lines().toList();
            }
            for (Group group : groups) {
                String prefix = group.name() + " ";
                assertThat(Diary.read(group, Consistency.LINEARIZABLE))
                        .isEqualTo(acknowledged.stream()
                                .filter(line -> line.startsWith(prefix))
                                .map(line -> line.substring(prefix.length()))
                                .toList());
            }

            groups.get(0).switchProtocol(Protocol.RABIA).join();
            try (Program status = previous.hedgerow(dir, "status", "--endpoints", address)) {
                assertThat(status.awaitExit()).isOne();
                assertThat(status.errors()).contains("runs rabia", "upgrade the client");
            }
        }
    }

    private static void awaitWrites(Program writer) {
        long wanted = writer.output().lines().count() + WRITES_PER_STEP;
        await().atMost(Duration.ofSeconds(90))
                .until(() -> !writer.isAlive() || writer.output().lines().count() >= wanted);
    }
}
