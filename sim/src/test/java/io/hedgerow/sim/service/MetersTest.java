package io.hedgerow.sim.service;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MetersTest {
    private static final String LEADER_CHANGES = "hedgerow.leader.changes";

    @ParameterizedTest
    @EnumSource(Protocol.class)
    void aMoveOfTheLeadCountsOnceOnEachMember(Protocol protocol) {
        Stage stage = new Stage(GroupOptions.of(Stage.GROUP).withProtocol(protocol), builder -> {}).start();
        stage.order("a", "time");
        stage.cluster.runFor(ofSeconds(5));
        List<Long> before = leaderChanges(stage);

        stage.await(
                stage.group("a").transferLeadership(stage.status("a").leader().equals("a") ? "b" : "a"));
        stage.cluster.runFor(ofSeconds(5));
        assertThat(leaderChanges(stage))
                .isEqualTo(before.stream().map(count -> count + 1).toList());
    }

    @Test
    void trialsOfOtherLeadersAreNoChanges() {
        Stage stage = new Stage().start();
        stage.order("a", "time");
        List<Long> before = leaderChanges(stage);
        String leader = stage.status("a").leader();

        for (int round = 0; round < 1000; round++) {
            stage.order(leader, "time");
            stage.cluster.runFor(Duration.ofMillis(5));
        }
        assertThat(stage.cluster.events().get("quepaxa.trial")).isGreaterThanOrEqualTo(2);
        assertThat(leaderChanges(stage)).isEqualTo(before);
    }

    @Test
    void aCommandThatTimesOutAndThenAppliesIsPendingAndFailedOnce() {
        Stage stage = new Stage().start();
        stage.order("a", "time");
        List.of("b", "c").forEach(member -> stage.member(member).kill());
        for (int count = 0; count < 3; count++) stage.group("a").submit(Puppet.bytes("note x"));
        stage.cluster.runFor(ofSeconds(2));
        assertThat(value(stage, "a", "hedgerow.commands.pending")).isEqualTo(3);

        stage.cluster.runFor(ofSeconds(60));
        stage.member("b").start();
        stage.order("a", "time");
        assertThat(stage.notes("a")).contains("x");
        assertThat(value(stage, "a", "hedgerow.commands.pending")).isZero();
        assertThat(value(stage, "a", "hedgerow.commands.failed")).isEqualTo(3);
    }

    private static List<Long> leaderChanges(Stage stage) {
        return stage.cluster.members().stream()
                .map(member -> value(stage, member.name(), LEADER_CHANGES))
                .toList();
    }

    private static long value(Stage stage, String member, String key) {
        return stage.member(member).meters().values().get(key);
    }
}
