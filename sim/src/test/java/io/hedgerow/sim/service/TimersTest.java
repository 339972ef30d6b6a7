package io.hedgerow.sim.service;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.SimulatedMember;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TimersTest {
    @ParameterizedTest
    @EnumSource(Protocol.class)
    void timersFireInOrderOnTimeAndOnce(Protocol protocol) {
        Stage stage = new Stage(GroupOptions.of(Stage.GROUP).withProtocol(protocol), builder -> {}).start();
        Instant set = Instant.parse(stage.order(
                "b", "set late PT60S stamp; set x PT1S note x; set y PT1S note y; set past PT-1H note past; time"));
        stage.cluster.runFor(ofMillis(900));
        assertThat(stage.notes("a")).isEqualTo("past");
        stage.cluster.runFor(ofSeconds(120));
        List<String> notes = List.of(stage.notes("c").split(" "));
        assertThat(notes).hasSize(4).startsWith("past", "x", "y");
        assertThat(Instant.parse(notes.get(3))).isBetween(set.plusSeconds(60), set.plusMillis(60_020));
    }

    @Test
    void aTimerThatIsCancelledOrReplacedDoesNotFire() {
        Stage stage = new Stage().start();
        stage.order("a", "set x PT1S note x; set y PT1S note old; never z");
        stage.order("b", "cancel x; cancel unknown; set y PT2S note new");
        stage.cluster.runFor(ofSeconds(20));
        assertThat(stage.notes("c")).isEqualTo("new");
    }

    @ParameterizedTest
    @EnumSource(Protocol.class)
    void theLeaderMayDieJustBefore(Protocol protocol) {
        Stage stage = new Stage(GroupOptions.of(Stage.GROUP).withProtocol(protocol), builder -> {}).start();
        stage.order("a", "set x PT1S note x");
        SimulatedMember leader = stage.member(stage.status("a").leader());
        stage.cluster.runFor(ofMillis(995));
        leader.crash();
        stage.cluster.runFor(ofSeconds(5));
        for (SimulatedMember member : stage.cluster.members()) {
            if (member != leader) assertThat(stage.puppet(member.name()).notes).containsExactly("x");
        }
        leader.start();
        stage.cluster.runFor(ofSeconds(5));
        assertThat(stage.notes(leader.name())).isEqualTo("x");
    }

    @Test
    void theySurviveSnapshotsAndABlackoutAndFireWithNobodyCalling() {
        Stage stage = new Stage().start();
        stage.order("a", "set fired PT0S note fired; set saved PT10S note saved");
        stage.cluster.runFor(ofSeconds(1));
        for (String member : List.of("a", "b", "c"))
            stage.await(stage.group(member).snapshot());
        stage.order("a", "set logged PT11S note logged");
        stage.cluster.members().forEach(SimulatedMember::crash);
        stage.cluster.runFor(ofSeconds(30)).startAll().runFor(ofSeconds(3));
        assertThat(stage.puppet("b").notes).containsExactly("fired", "saved", "logged");
    }

    @Test
    void aRestartAsksForNoneThatHaveSinceBeenCancelled() {
        Stage stage = new Stage(builder -> builder.members("a")).start();
        for (int id = 0; id < 50; id++) stage.order("a", "set " + id + " PT1H note " + id);
        stage.await(stage.group("a").snapshot());
        for (int id = 0; id < 50; id++) stage.order("a", "cancel " + id);
        for (int restart = 0; restart < 10; restart++) {
            stage.member("a").stop();
            stage.cluster.runFor(ofHours(2)).startAll().runFor(ofSeconds(3));
            assertThat(stage.status("a").decidedPosition()).isEqualTo(100);
        }
    }

    @Test
    void aBackupCarriesThem() throws IOException {
        Stage old = new Stage().start();
        old.order("a", "set x PT20S note x");
        ByteArrayOutputStream backup = new ByteArrayOutputStream();
        old.member("a").node().backup(backup, Consistency.LINEARIZABLE);
        Stage restored = new Stage();
        for (SimulatedMember member : restored.cluster.members())
            member.restore(new ByteArrayInputStream(backup.toByteArray()));
        assertThat(restored.start().notes("b")).isEmpty();
        restored.cluster.runFor(ofSeconds(25));
        assertThat(restored.notes("b")).isEqualTo("x");
    }

    @Test
    void tenThousandThatAreDueTogetherTakeAFewRounds() {
        Stage stage = new Stage().start();
        stage.order(
                "a",
                IntStream.range(0, 10_000)
                        .mapToObj(id -> "set " + id + " PT1S note " + id)
                        .collect(Collectors.joining("; ")));
        stage.cluster.runFor(ofMillis(1_200));
        assertThat(stage.puppet("b").notes)
                .isEqualTo(
                        IntStream.range(0, 10_000).mapToObj(Integer::toString).toList());
        assertThat(stage.status("b").decidedPosition())
                .as("no request was wasted")
                .isEqualTo(10_001);
    }

    @Test
    void aGroupWithNoTimerLeftIsIdleEvenWithASubscriber() {
        Stage stage = new Stage().start();
        stage.group("b").subscribe(1, event -> {});
        stage.order("a", "set x PT1S note x; set y PT1H note y; say hello");
        stage.order("a", "cancel y");
        stage.cluster.runFor(ofSeconds(20));
        List<Long> before = steps(stage);
        stage.cluster.runFor(ofSeconds(60));
        assertThat(steps(stage)).isEqualTo(before).allMatch(count -> count > 0);
    }

    @Test
    void theLogShowsNoCommandWhereATimerFired() {
        Stage stage = new Stage().start();
        stage.order("a", "set x PT0S note x");
        stage.cluster.runFor(ofSeconds(1));
        stage.order("a", "note y");
        assertThat(stage.await(stage.group("a").readLog(1, 10)))
                .extracting(LoggedCommand::position)
                .containsExactly(1L, 3L);
    }

    @Test
    void oneWhoseCommandThrowsCanBeSkipped() {
        Stage stage = new Stage().start();
        stage.order("a", "set x PT1S nonsense; set y PT2S note y");
        assertThat(stage.haltedBecause("b")).contains("position 2", "nonsense");
        stage.await(stage.member("b").node().skipCommand(Stage.GROUP, 2));
        stage.cluster.runFor(ofSeconds(5));
        assertThat(stage.notes("c")).isEqualTo("y");
    }

    @Test
    void aReplicaThatSetsAnotherTimerThanTheOthersIsFoundOut() {
        Stage stage = new Stage().start();
        Puppet odd = stage.puppet("c");
        odd.onPull = () -> odd.lastContext.schedule("x", Instant.MAX, new byte[0]);
        stage.order("a", "pull");
        assertThat(stage.haltedBecause("c")).contains("differ", "position 1");
    }

    @Test
    void aMachineWithItsOwnDiskIsRefusedThemSinceARestartWouldLoseThem() {
        Stage stage = new Stage(builder -> builder.group("own", () -> new Puppet(1) {
                    @Override
                    public long durablePosition(long history) {
                        return 0;
                    }
                }))
                .start();
        Group own = stage.member("a").group("own");
        stage.await(own.submit(Puppet.bytes("stamp")));
        assertThatThrownBy(() -> stage.await(own.submit(Puppet.bytes("set x PT1S note x"))))
                .hasMessageContaining("context.schedule is not for a machine that reports a durablePosition");
    }

    private static List<Long> steps(Stage stage) {
        return stage.cluster.members().stream()
                .map(member -> member.meters().values().get("hedgerow.work unit steps"))
                .toList();
    }
}
