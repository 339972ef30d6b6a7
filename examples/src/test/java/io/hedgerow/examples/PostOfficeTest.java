package io.hedgerow.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostOfficeTest {
    private static final int SHARDS = 12;
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Set<String> delivered = ConcurrentHashMap.newKeySet();
    private final Map<String, PostOffice> offices = new HashMap<>();

    @Test
    void shardsSpreadAndEveryMessageIsDeliveredThoughAMemberStops(@TempDir Path data) throws IOException {
        try (ThreeMembers members =
                new ThreeMembers(data, member -> member.stateMachine(PostOffice.MACHINE, Outbox::new))) {
            for (String name : ThreeMembers.NAMES) {
                offices.put(
                        name,
                        new PostOffice(members.node(name), SHARDS, (shard, token, message) -> delivered.add(message)));
            }
            await().atMost(PATIENCE)
                    .until(() -> offices.values().stream().allMatch(office -> office.mastered() == SHARDS / 3));

            offices.get("c").close();
            members.node("c").close();
            List<String> messages = IntStream.range(0, 100)
                    .mapToObj(number -> "letter " + number)
                    .toList();
            messages.stream().map(offices.get("a")::post).toList().forEach(CompletableFuture::join);

            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(delivered).containsExactlyInAnyOrderElementsOf(messages));
        } finally {
            offices.values().forEach(PostOffice::close);
        }
    }
}
