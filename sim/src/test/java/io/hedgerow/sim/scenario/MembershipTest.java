package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Member;
import io.hedgerow.api.Member.Role;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.SimulatedMember;
import java.util.List;
import org.junit.jupiter.api.Test;

class MembershipTest {
    @Test
    void aMemberThatReturnsEmptyBeforeItsOldLinksAreMissedIsShownAsReachable() {
        Script script = new Script(Protocol.QUEPAXA);
        script.checked.wipe(script.member("c"));
        script.member("c").start();
        script.settle("c");
        script.runFor(ofSeconds(5));
        assertThat(script.admin("a").members()).allMatch(Member::reachable);
    }

    @OnEveryProtocol
    void membersAreAddedPromotedReplacedAndRemovedUnderLoad(Protocol protocol) {
        Script script = new Script(protocol);
        Load load = script.load(ofMillis(10), "a");
        script.join("d", Role.VOTER);
        script.join("e", Role.LEARNER);
        assertThat(script.status("e").learners()).containsExactly("e");
        script.await(script.admin("b").promote("e"));
        script.await(script.admin("a")
                .replace("b", "f", script.cluster.newMember("f").address()));
        script.member("f").start();
        script.settle("f");
        script.await(script.admin("d").remove("c"));
        script.cluster.runUntil(
                () -> !script.member("b").isRunning() && !script.member("c").isRunning());
        load.finish();

        assertThat(script.status("a").voters()).containsExactlyInAnyOrder("a", "d", "e", "f");
        assertThat(script.member("c").stopCause().orElseThrow()).hasMessageContaining("removed");
        assertThat(script.member("c").disk().files()).isNotEmpty();
        assertThat(script.read("f")).isEqualTo(script.read("a"));
    }

    @OnEveryProtocol
    void theLeaderRemovesItself(Protocol protocol) {
        Script script = new Script(protocol);
        script.lead("a");
        Load load = script.load(ofMillis(10), "b", "c");
        script.await(script.admin("a").remove("a"));
        script.cluster.runUntil(() -> !script.member("a").isRunning());
        load.finish();
        assertThat(script.status("b").voters()).containsExactlyInAnyOrder("b", "c");
    }

    @OnEveryProtocol
    void oneMemberGrowsToThreeAndMayThenFail(Protocol protocol) {
        Script script = new Script(protocol, builder -> builder.members(1));
        script.join("b", Role.VOTER);
        script.join("c", Role.VOTER);
        script.member("a").crash();
        assertThat(script.write("b")).isEqualTo(2);
    }

    @OnEveryProtocol
    void learnersTakeCallsButMakeNoMajority(Protocol protocol) {
        Script script = new Script(protocol);
        script.join("d", Role.LEARNER);
        script.join("e", Role.LEARNER);
        assertThat(script.write("d")).isEqualTo(2);

        script.cluster.isolate("a", "d", "e");
        assertThatThrownBy(() -> script.write("d")).isInstanceOf(OutcomeUnknownException.class);
        assertThat(script.write("b")).isEqualTo(3);
    }

    @OnEveryProtocol
    void aMemberRemovedWhileItWasDownStopsWhenItReturns(Protocol protocol) {
        Script script = new Script(protocol);
        script.member("c").crash();
        script.await(script.admin("a").remove("c"));
        script.member("c").start();
        script.cluster.runUntil(() -> !script.member("c").isRunning());
        assertThat(script.member("c").stopCause().orElseThrow()).hasMessageContaining("removed");
    }

    @OnEveryProtocol
    void allAddressesChangeAtOnce(Protocol protocol) {
        Script script = new Script(protocol);
        script.cluster.members().forEach(member -> member.crash().moveTo("new-" + member.address()));
        script.cluster.startAll();
        assertThat(script.write("b")).isEqualTo(2);
        script.runFor(ofSeconds(2));
        assertThat(script.admin("a").members())
                .allMatch(member -> member.address().startsWith("new-"));
    }

    @OnEveryProtocol
    void anAddressThatNowBelongsToAnotherClusterIsRefused(Protocol protocol) {
        Script script = new Script(protocol);
        SimulatedMember away = script.member("c").kill();
        SimulatedMember stranger = script.cluster.newMember("x").runAs("c").moveTo(away.address());
        stranger.founders(List.of(stranger)).start();
        script.cluster.isolate("x").await(stranger.node().ready());
        script.cluster.heal().runUntil(() -> script.count("a", "link.foreign_cluster") > 0);
        long last = script.write("a");
        assertThat(stranger.node().groups()).isEmpty();

        stranger.kill();
        away.start();
        assertThat(script.read("c")).isEqualTo(last);
    }

    /** A voter that has been told to stop would count toward every majority. */
    @Test
    void aPromotionThatReachesRaftsLeaderAfterTheMemberWasRemovedDoesNothing() {
        Script script = new Script(Protocol.RAFT);
        script.lead("a");
        SimulatedMember added = script.cluster.newMember("d");
        script.cluster.cut("a", "d").cut("c", "d");
        script.await(script.admin("a").add("d", added.address(), Role.VOTER));
        added.start();
        while (script.status("b").learners().isEmpty()) script.runFor(ofMillis(5));

        // Only b sees that d has caught up, and its request is held on the way.
        script.runFor(ofMillis(400));
        script.cluster.link("b", "a").block();
        script.runFor(ofMillis(400));
        script.await(script.admin("a").remove("d"));
        script.runFor(ofSeconds(2));
        script.cluster.heal().runFor(ofSeconds(2));

        assertThat(script.count("a", "raft.joint_entered")).isZero();
        assertThat(script.status("a").voters()).containsExactlyInAnyOrder("a", "b", "c");
    }
}
