package io.hedgerow.sim.service;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Group;
import io.hedgerow.api.Member;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.api.SubmitOptions;
import io.hedgerow.sim.SimulatedMember;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VersionsTest {
    private static final SubmitOptions SECOND = SubmitOptions.NONE.needingVersion(2);

    private final Stage stage = new Stage(Stage::shortLog);

    @Test
    void aNewGroupsFirstCommandHasTheVersionThatAllItsMembersHave() {
        stage.versions.putAll(Map.of("a", 3, "b", 2, "c", 4));
        stage.cluster.members().forEach(SimulatedMember::start);
        CompletableFuture<Result> first = stage.member("a")
                .node()
                .group(Stage.GROUP)
                .thenCompose(group -> group.submit(Puppet.bytes("version"), SECOND));
        assertThat(stage.await(first).reply()).asString().isEqualTo("2");
    }

    @Test
    void aNewKindOfCommandIsRejectedThroughAnyMemberUntilTheLastHasIt() {
        stage.start();
        upgrade("a", "b");
        for (Group group : List.of(stage.group("a"), stage.group("c"), stage.remote("c"))) {
            stage.assertRejected(group.submit(Puppet.bytes("nonsense"), SECOND), Reason.CONFLICT, "needs version 2");
        }
        assertThat(stage.order("a", "version")).isEqualTo("1");
        upgrade("c");
        assertThat(stage.await(stage.remote("b").version()))
                .as("with no command to carry it")
                .isEqualTo(2);
        stage.await(stage.group("b").submit(Puppet.bytes("note new"), SECOND));
        assertThat(stage.await(stage.group("b").readLog(1, 100)))
                .extracting(logged -> Puppet.text(logged.command()))
                .containsExactly("version", "note new");
    }

    @Test
    void aMemberThatIsDownHoldsItBackThoughItHadTheVersionBefore() {
        stage.start();
        upgrade("c", "b");
        stage.member("c").kill();
        stage.versions.put("c", 1);
        upgrade("a");
        assertThat(stage.order("a", "version")).isEqualTo("1");
        stage.member("c").start();
        assertThat(stage.order("c", "version")).isEqualTo("1");
    }

    @Test
    void soDoesALearner() {
        stage.start();
        SimulatedMember learner = stage.cluster.newMember("d");
        stage.await(stage.member("a").node().cluster().add("d", learner.address(), Member.Role.LEARNER));
        stage.cluster.runUntil(learner.start()::isSettled);
        upgrade("a", "b", "c");
        assertThat(stage.order("a", "version")).isEqualTo("1");
        stage.await(stage.member("a").node().cluster().remove("d"));
        assertThat(stage.order("a", "version")).isEqualTo("2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMemberThatIsTooOldStopsAndSaysSoAndGoesOnOnceUpgraded(boolean fromSnapshot) {
        stage.start();
        upgrade("a", "b", "c");
        stage.await(stage.group("c").submit(Puppet.bytes("note new"), SECOND));
        if (fromSnapshot) stage.await(stage.group("c").snapshot());
        stage.versions.put("c", 1);
        stage.member("c").stop().start();
        assertThat(stage.haltedBecause("c"))
                .contains("agreed on version 2 of the state machine 'puppets'", "has only version 1");
        assertThat(stage.puppet("c").notes).isEmpty();
        stage.order("a", "note later");
        upgrade("c");
        assertThat(stage.notes("c")).isEqualTo("new later");
    }

    @Test
    void itWaitsForTheFormatLevel() {
        stage.member("c").newestLevel(1);
        stage.start().member("c").newestLevel(2);
        upgrade("a", "b", "c");
        for (Group group : List.of(stage.group("a"), stage.remote("a"))) {
            stage.assertRejected(group.submit(Puppet.bytes("time"), SECOND), Reason.CONFLICT, "hedgerow raise-level");
        }
        assertThat(stage.order("a", "version")).isEqualTo("1");
        stage.await(stage.member("a").node().cluster().raiseFormatLevel());
        stage.await(stage.group("a").submit(Puppet.bytes("time"), SECOND));
    }

    private void upgrade(String... members) {
        for (String member : members) {
            stage.versions.put(member, 2);
            stage.member(member).kill().start();
            stage.cluster.runFor(ofSeconds(2));
        }
    }
}
