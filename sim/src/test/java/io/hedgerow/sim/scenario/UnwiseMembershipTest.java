package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.sim.SimulatedMember;

/** Changes of members that would cost the cluster its majority, or its writes a disk. */
class UnwiseMembershipTest {
    @OnEveryProtocol
    void aMemberWhoseVoteIsNeededIsNotRemoved(Protocol protocol) {
        Script script = new Script(protocol);
        script.member("c").crash();
        script.runFor(ofSeconds(2));
        assertRemovingBIsRefused(script);
        script.await(script.admin("a").remove("c"));
    }

    @OnEveryProtocol
    void norIsItWhenTheThirdFrozeAMomentAgo(Protocol protocol) {
        Script script = new Script(protocol);
        script.member("c").freeze();
        assertRemovingBIsRefused(script);
    }

    @OnEveryProtocol
    void whenTheThirdFreezesAfterItAnsweredTheLeaverVotesOn(Protocol protocol) {
        Script script = new Script(protocol, builder -> builder.eachLink(link -> link.delay(ofMillis(5))));
        script.runFor(ofSeconds(1));
        script.admin("a").remove("b");
        script.cluster.runUntil(() -> script.admin("a").members().size() == 2);
        script.member("c").freeze();
        script.runFor(ofSeconds(5));
        script.member("b").restart();
        assertThat(script.write("a")).isEqualTo(2);

        script.member("c").thaw();
        script.cluster.runUntil(() -> !script.member("b").isRunning());
        assertThat(script.status("a").voters()).containsExactlyInAnyOrder("a", "c");
    }

    @OnEveryProtocol
    void aReplacedMemberKeepsItsVoteUntilTheNewcomerHasTheState(Protocol protocol) {
        Script script = new Script(protocol);
        SimulatedMember newcomer = script.cluster.newMember("d");
        script.await(script.admin("a").replace("b", "d", newcomer.address()));
        newcomer.start();
        script.cluster.runUntil(() -> script.admin("a").members().stream().allMatch(Member::started));
        newcomer.crash();
        script.write("a");
        script.runFor(ofSeconds(10));
        assertThat(script.status("a").voters()).containsExactlyInAnyOrder("a", "b", "c");

        newcomer.start();
        script.cluster.runUntil(() -> !script.member("b").isRunning());
        assertThat(script.status("a").voters()).containsExactlyInAnyOrder("a", "c", "d");
    }

    private static void assertRemovingBIsRefused(Script script) {
        assertThat(script.rejection(script.admin("a").remove("b"))).isEqualTo(Reason.CONFLICT);
        assertThat(script.admin("a").members()).extracting(Member::name).contains("b");
        assertThat(script.write("b")).isEqualTo(2);
    }
}
