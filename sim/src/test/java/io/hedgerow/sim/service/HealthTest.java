package io.hedgerow.sim.service;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Node;
import io.hedgerow.api.RejectedException.Reason;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class HealthTest {
    private static final String HALTED_GAUGE = "hedgerow.group.halted group " + Stage.GROUP;

    private final Stage stage = new Stage();

    @Test
    void aDeclaredGroupOpensThoughTheFoundersStartMinutesApart() {
        CompletableFuture<Group> group = stage.member("a").start().node().group(Stage.GROUP);
        stage.member("b").start();
        stage.cluster.runFor(Duration.ofMinutes(3));
        assertThat(group).isNotDone();
        assertThat(health("a")).isEqualTo("'a' is waiting for the other founders, [c]");
        stage.member("c").start();
        stage.await(stage.await(group).submit(Puppet.bytes("note x")));
        assertThat(health("a")).isEqualTo("healthy");
    }

    @Test
    void closingTheNodeEndsTheWaitAndHealthSaysWhy() {
        Node node = stage.member("a").start().node();
        CompletableFuture<Group> group = node.group(Stage.GROUP);
        stage.member("a").stop();
        stage.assertRejected(group, Reason.STOPPED, "it was closed");
        assertThat(stage.await(node.health()).problems())
                .singleElement()
                .asString()
                .contains("it was closed");
    }

    @Test
    void aDeclaredGroupThatWasDeletedIsNotFoundUntilTheNextStart() {
        stage.start().await(stage.member("a").node().deleteGroup(Stage.GROUP));
        stage.assertRejected(stage.member("a").node().group(Stage.GROUP), Reason.NOT_FOUND, "no group");
        stage.cluster.runFor(ofSeconds(1));
        stage.member("a").stop().start();
        assertThat(stage.notes("a")).isEmpty();
    }

    @Test
    void aDeclarationThatCannotHoldIsRefusedAtOnce() {
        assertThatThrownBy(() -> new Stage(builder -> builder.group("other", GroupOptions.of("missing"))))
                .hasMessageContaining("group 'other' needs the state machines [missing]");
        assertThatThrownBy(() -> new Stage(builder -> builder.group(Stage.GROUP, GroupOptions.of(Stage.GROUP))))
                .hasMessageContaining("declared already");
    }

    @Test
    void withNoMajorityHealthAndStatusSayWhoIsMissing() {
        Group remote = stage.start().remote("a");
        stage.member("b").kill();
        assertThat(health("a")).isEqualTo("healthy");
        stage.member("c").crash();
        stage.cluster.runFor(ofSeconds(1));
        long asked = stage.cluster.nanoTime();
        assertThat(health("a")).contains("no majority", "b", "c");
        assertThat(Duration.ofNanos(stage.cluster.nanoTime() - asked)).isLessThan(ofSeconds(1));
        assertThat(stage.status("a").state()).isEqualTo(GroupStatus.State.NO_MAJORITY);
        assertThat(stage.await(remote.status()).state()).isEqualTo(GroupStatus.State.NO_MAJORITY);
        stage.member("c").start();
        stage.cluster.runFor(ofSeconds(3));
        assertThat(health("a")).isEqualTo("healthy");
        assertThat(stage.status("a").state()).isEqualTo(GroupStatus.State.SERVING);
    }

    @Test
    void aMajorityThatAnswersPingsButHasHaltedIsNoMajority() {
        stage.start();
        for (String member : List.of("b", "c")) stage.puppet(member).onPull = () -> Integer.parseInt("planted");
        stage.order("a", "pull");
        stage.cluster.runFor(ofSeconds(1));
        assertThat(health("a")).contains("group 'puppets' answers no read", "halted");
        assertThat(health("b")).contains("has halted on this member", "planted");
    }

    @Test
    void aFullDiskIsNamed() {
        stage.start().member("a").disk().fill();
        for (int i = 0; i < 300; i++) stage.order("b", "note " + "x".repeat(2000));
        assertThat(health("a")).contains("disk is full");
    }

    @Test
    void aHaltedReplicaHasAGaugeWithItsGroupsName() {
        stage.start().group("a").submit(Puppet.bytes("nonsense"));
        stage.haltedBecause("b");
        assertThat(stage.member("b").meters().values()).containsEntry(HALTED_GAUGE, 1L);
        stage.await(stage.member("b").node().skipCommand(Stage.GROUP, 1));
        stage.order("b", "note x");
        assertThat(stage.member("b").meters().values()).containsEntry(HALTED_GAUGE, 0L);
    }

    private String health(String member) {
        return stage.await(stage.member(member).node().health()).toString();
    }
}
