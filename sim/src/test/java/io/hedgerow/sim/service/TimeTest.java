package io.hedgerow.sim.service;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedMember;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeTest {
    private final Stage stage = new Stage();

    @Test
    void aCommandSeesTheTimeOfItsSubmissionEvenAfterADayOfSilence() {
        stage.start().cluster.members().forEach(SimulatedMember::freeze);
        stage.cluster.runFor(ofHours(24)).members().forEach(SimulatedMember::thaw);
        stage.cluster.runFor(ofSeconds(2));
        assertTrueTimeOn("a", "b", "c");
    }

    @ParameterizedTest
    @ValueSource(longs = {365, -365})
    void oneWrongClockMovesNothingEvenThroughItsOwnMember(long days) {
        stage.member("b").computer().timeOfDayError(Duration.ofDays(days));
        stage.start();
        assertTrueTimeOn("b", "a", "c");
    }

    @Test
    void norDoesItWhileOnlyOneOtherMemberIsUp() {
        stage.member("b").computer().timeOfDayError(Duration.ofDays(365));
        stage.start().member("c").kill();
        stage.member("b").restart();
        assertTrueTimeOn("b", "a");
    }

    @Test
    void norDoesACommandThatItTookWhileItHeardNobody() {
        stage.start().member("b").computer().timeOfDayError(Duration.ofDays(365));
        stage.cluster.isolate("b").member("b").restart();
        CompletableFuture<Result> early = stage.group("b").submit(Puppet.bytes("time"));
        stage.cluster.runFor(ofSeconds(2)).heal();
        Instant seen = Instant.parse(Puppet.text(stage.await(early).reply()));
        assertThat(seen).isBetween(stage.cluster.timeOfDay().minusSeconds(1), stage.cluster.timeOfDay());
    }

    @Test
    void timeStandsStillWhenAllClocksAreSetBackAndTheMembersRestart() {
        Instant before = Instant.parse(stage.start().order("a", "time"));
        stage.await(stage.group("a").snapshot());
        for (SimulatedMember member : stage.cluster.members())
            member.restart().computer().timeOfDayError(ofHours(-1));
        stage.cluster.runFor(ofSeconds(1));
        assertThat(Instant.parse(stage.order("a", "time"))).isEqualTo(before);
    }

    @Test
    void aSoleMemberGoesByItsOwnClock() {
        Stage alone = new Stage(builder -> builder.members(1)).start();
        assertThat(Instant.parse(alone.order("a", "time")))
                .isBetween(alone.cluster.timeOfDay().minusMillis(50), alone.cluster.timeOfDay());
    }

    @Test
    void atTheFirstFormatLevelItsUseNamesTheRaise() {
        stage.member("c").newestLevel(1);
        stage.start().group("a").submit(Puppet.bytes("time"));
        assertThat(stage.haltedBecause("b")).contains("context.time needs format level 2", "hedgerow raise-level");
    }

    @Test
    void aContextThatIsKeptCannotBeUsedLater() {
        stage.start().order("a", "note x");
        assertThatThrownBy(() -> stage.puppet("a").lastContext.publish(new byte[0]))
                .hasMessageContaining("only while its command is being applied");
    }

    private void assertTrueTimeOn(String... members) {
        for (String member : members) {
            Instant seen = Instant.parse(stage.order(member, "time"));
            assertThat(seen).isBetween(stage.cluster.timeOfDay().minusSeconds(2), stage.cluster.timeOfDay());
        }
    }
}
