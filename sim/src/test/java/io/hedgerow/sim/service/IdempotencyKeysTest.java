package io.hedgerow.sim.service;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Group;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.api.SubmitOptions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class IdempotencyKeysTest {
    private static final byte[] COMMAND = Puppet.bytes("note x");
    private static final SubmitOptions BRIEFLY = SubmitOptions.NONE.withKey("k", ofSeconds(10));

    private final Stage stage =
            new Stage(builder -> Stage.shortLog(builder.maxCommandBytes(1000).callTimeout(ofSeconds(40)))).start();

    @Test
    void aRepeatAnywhereGetsTheFirstResult() {
        Result first = stage.await(stage.group("a").submitOnce("k", COMMAND));
        stage.order("a", "note y");
        for (Group group : List.of(stage.group("a"), stage.group("b"), stage.remote("c"))) {
            Result again = stage.await(group.submitOnce("k", COMMAND));
            assertThat(again.position()).isEqualTo(first.position());
            assertThat(again.reply()).asString().isEqualTo("1");
        }
        assertThat(stage.notes("c")).isEqualTo("x y");
        assertThat(stage.await(stage.group("c").readLog(1, 100))).hasSize(2);
    }

    @Test
    void aRepeatAfterAnUnknownOutcomeAppliesOnceThoughTheFirstIsDecidedLater() {
        stage.cluster.isolate("a");
        assertThatThrownBy(() -> stage.await(stage.group("a").submitOnce("k", COMMAND)))
                .isInstanceOf(OutcomeUnknownException.class);
        stage.await(stage.group("b").submitOnce("k", COMMAND));
        stage.cluster.heal();
        stage.order("a", "note y");
        assertThat(stage.notes("a")).isEqualTo("x y");
    }

    @Test
    void keysAndRepliesTravelInSnapshots() {
        stage.member("c").kill();
        stage.await(stage.group("a").submitOnce("k", COMMAND));
        stage.outrunTheLog("a");
        stage.member("c").start();
        assertThat(stage.notes("c")).isEqualTo("x");
        assertThat(stage.member("c").meters().count("catch_up.snapshot")).isPositive();
        assertThat(stage.await(stage.group("c").submitOnce("k", COMMAND)).position())
                .isEqualTo(1);
    }

    @Test
    void aKeyCannotBeUsedForAnotherCommand() {
        stage.await(stage.group("a").submitOnce("k", COMMAND));
        stage.assertRejected(
                stage.group("b").submitOnce("k", Puppet.bytes("note y")), Reason.CONFLICT, "another command");
        assertThat(stage.notes("a")).isEqualTo("x");
    }

    @Test
    void aKeyIsFreeAgainWellAfterItsRetention() {
        stage.await(stage.group("a").submit(COMMAND, BRIEFLY));
        stage.cluster.runFor(ofMillis(9_900));
        stage.await(stage.group("a").submit(COMMAND, BRIEFLY));
        assertThat(stage.notes("a")).isEqualTo("x");
        stage.cluster.runFor(ofSeconds(11));
        stage.await(stage.group("a").submit(COMMAND, BRIEFLY));
        assertThat(stage.notes("a")).isEqualTo("x x");
    }

    @Test
    void aRepeatThatAnOutageHoldsUpUntilItsKeyHasExpiredDoesNotApply() {
        stage.await(stage.group("b").submit(COMMAND, BRIEFLY));
        stage.cluster.isolate("a");
        CompletableFuture<Result> repeat = stage.group("a").submit(COMMAND, BRIEFLY);
        stage.cluster.runFor(ofSeconds(21));
        stage.order("b", "note y");
        stage.cluster.heal();
        stage.assertRejected(repeat, Reason.TIMED_OUT, "may have expired");
        assertThat(stage.notes("a")).isEqualTo("x y");
    }

    @Test
    void aKeyThatWasFirstUsedWhileTheTimeWasBehindOutlastsTheCorrection() {
        stage.member("b").computer().timeOfDayError(ofHours(-2));
        stage.member("c").kill();
        stage.cluster.runFor(ofSeconds(1));
        stage.await(stage.group("a").submit(COMMAND, BRIEFLY));
        stage.await(stage.group("a").snapshot());
        stage.member("c").start();
        stage.member("a").restart();
        stage.cluster.runFor(ofSeconds(2));
        stage.await(stage.group("a").submit(COMMAND, BRIEFLY));
        assertThat(stage.notes("a")).isEqualTo("x");
        stage.cluster.runFor(ofSeconds(21));
        stage.await(stage.group("a").submit(COMMAND, BRIEFLY));
        assertThat(stage.notes("a")).isEqualTo("x x");
    }

    @Test
    void theLimitOfSizeIsOnTheCommandAlone() {
        for (Group group : List.of(stage.group("a"), stage.remote("a"))) {
            stage.await(group.submitOnce("k".repeat(5000), Puppet.bytes("note " + "x".repeat(995))));
            stage.assertRejected(group.submitOnce("l", new byte[1001]), Reason.TOO_LARGE, "1001 bytes");
        }
    }
}
