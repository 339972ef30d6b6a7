package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member.Role;
import io.hedgerow.api.RejectedException;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A member capped at level 1 stands for release 1.0.0. */
class FormatLevelTest {
    private final SimulatedCluster cluster = Script.builder()
            .stateMachine("tally", Tally::new)
            .snapshotAfterBytes(1)
            .build();

    @Test
    void aNewClusterStartsAtTheHighestLevelThatAllFoundersOffer() {
        found();
        assertThat(level("a").current()).isEqualTo(2);
        assertThat(level("a").canBeRaised()).isFalse();
        assertThat(cluster.await(raise("a")).current()).isEqualTo(2);
    }

    @Test
    void statusSaysWhomARaiseWaitsForAndTheRaiseIsRefusedMeanwhile() {
        found("b", "c");
        cluster.member("c").kill();
        cluster.runFor(ofSeconds(1));
        assertThat(level("a").waitingFor()).containsExactly("'b' runs an older release", "'c' cannot be reached");
        assertThatThrownBy(() -> cluster.await(raise("a")))
                .isInstanceOf(RejectedException.class)
                .hasMessageContaining("'b' runs an older release");
        run("a", 1);
        assertThat(cluster.member("a").isRunning()).as("nothing was pinned").isTrue();
    }

    @Test
    void membersGoBackAndForthUntilTheRaiseAndNeverAfter() {
        found("a", "b", "c");
        for (int level : new int[] {2, 1, 2}) {
            for (SimulatedMember member : cluster.members()) run(member.name(), level);
        }
        assertThat(level("b").canBeRaised()).isTrue();
        assertThat(cluster.await(raise("b")).current()).isEqualTo(2);

        cluster.runFor(ofSeconds(1)).members().forEach(SimulatedMember::restart);
        write("c");
        assertThat(level("c").current()).isEqualTo(2);
        assertThatThrownBy(cluster.member("c").stop().newestLevel(1)::start).hasMessageContaining("has format 2");
    }

    @Test
    void aMemberDowngradedBetweenItsOfferAndItsPinHoldsUpTheRaiseAndHaltsNothing() {
        found("c");
        run("c", 2);
        cluster.member("c").freeze();
        CompletableFuture<FormatLevel> raise = raise("a");
        cluster.runFor(ofMillis(500));
        cluster.member("c").kill().newestLevel(1).start();
        cluster.runFor(ofSeconds(15));
        assertThat(raise).isCompletedExceptionally();
        assertThat(level("a").current()).isEqualTo(1);
        write("b");

        cluster.member("a").restart();
        run("c", 2);
        assertThat(level("c").current()).as("the raise outlives its caller").isEqualTo(2);
    }

    @Test
    void anOlderNodeCannotJoinOnceTheLevelIsRaised() {
        found();
        SimulatedMember old = cluster.newMember("d").newestLevel(1);
        cluster.await(cluster.member("a").node().cluster().add("d", old.address(), Role.VOTER));
        CompletableFuture<Void> ready = old.start().node().ready();
        cluster.runFor(ofSeconds(10));
        assertThat(ready).isNotDone();
        run("d", 2);
        assertThat(level("d").current()).isEqualTo(2);
    }

    private void found(String... older) {
        for (String name : older) cluster.member(name).newestLevel(1);
        cluster.startAll().createGroup("t", GroupOptions.of("tally"));
    }

    private void run(String member, int level) {
        cluster.member(member).stop().newestLevel(level).start();
        write(member);
        cluster.runFor(ofSeconds(2));
    }

    private void write(String member) {
        cluster.await(cluster.member(member).group("t").submit(Tally.ONE));
    }

    private FormatLevel level(String member) {
        return cluster.await(cluster.member(member).node().cluster().formatLevel());
    }

    private CompletableFuture<FormatLevel> raise(String member) {
        return cluster.member(member).node().cluster().raiseFormatLevel();
    }
}
