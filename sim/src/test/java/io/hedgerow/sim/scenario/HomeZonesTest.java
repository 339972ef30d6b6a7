package io.hedgerow.sim.scenario;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.Placement.State;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.hardware.Disk;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HomeZonesTest {
    private static final GroupOptions PLAIN = Script.ledger(Protocol.QUEPAXA);

    @OnEveryProtocol
    void aHomeMovesAndIsClearedUnderLoad(Protocol protocol) {
        ZonedScript script = new ZonedScript("e1 e2 e3 w1 w2 w3", "");
        script.create(PLAIN.withProtocol(protocol).withHome("e"));
        assertThat(votersOf(script)).containsExactlyInAnyOrder("e1", "e2", "e3");

        script.writeDuring("w1", () -> {
            script.await(script.group("e1").moveHome("w"));
            assertThat(votersOf(script)).containsExactlyInAnyOrder("w1", "w2", "w3");
            assertThat(script.placement().learners()).containsExactlyInAnyOrder("e1", "e2", "e3");
            script.await(script.group("e1").clearHome());
        });

        assertThat(votersOf(script)).hasSize(6);
        assertThat(script.placement().home()).isEmpty();
    }

    @Test
    void callsAtHomeWaitForNoOtherZone() {
        ZonedScript script = new ZonedScript("e1 e2 e3 s1 s2 w1 w2", "").create(PLAIN.withHome("e"));
        script.cut("e1 e2 e3", "s1 s2 w1 w2");

        assertThat(script.write("e2")).isEqualTo(2);
        assertThat(script.read("e3")).isEqualTo(2);
        script.cluster.heal();
        assertThat(script.read("w1")).isEqualTo(2);
    }

    @Test
    void losingAHomeStopsOnlyItsGroupsAndNoChangeOfMembersWaitsForThem() {
        ZonedScript script = new ZonedScript("s1 s2 w1 w2 e1 e2 e3", "").create(PLAIN.withHome("e"));
        script.join(Member.Role.LEARNER, "w3", "w4");
        List<String> others = script.createMany(1, PLAIN);
        Stream.of("e1", "e2", "e3").forEach(name -> script.member(name).crash());
        script.cluster.runFor(ofSeconds(2));

        assertThat(script.placement().state()).isEqualTo(State.NO_MAJORITY);
        assertThat(script.placement().detail()).contains("all its votes are in its home 'e'");
        script.await(script.admin().promote("w3"));
        script.await(script.admin().remove("w4"));
        assertThat(script.read("w3", others.get(0))).isOne();

        Stream.of("e1", "e2", "e3").forEach(name -> script.member(name).start());
        script.runUntil(() -> !script.member("w4").isRunning());
        assertThat(script.write("w3")).isEqualTo(2);
    }

    @Test
    void aHomeIsNeverLeftWithFewerThanThreeVoters() {
        ZonedScript script = new ZonedScript("w1 w2 e1 e2 e3", "w3").create(PLAIN.withHome("e"));
        assertThat(script.refusal(script.member("w1").node().createGroup("h", PLAIN.withHome("w"))))
                .contains("needs 3 voters in its home 'w', and there are 2");
        assertThat(script.refusal(script.group("w1").moveHome("nowhere"))).contains("there are 0");
        assertThat(script.refusal(script.admin().remove("e3"))).contains("only 2 would be left");

        script.member("e3").stop().zone("w").start();
        script.runUntil(() -> script.count("member.zone_refused") == 1);
        script.await(script.admin()
                .replace("e3", "e4", script.cluster.newMember("e4").address()));
        script.member("e4").zone("w").start();
        script.runUntil(() -> !script.member("e4").isRunning());
        assertThat(script.member("e4").stopCause().orElseThrow()).hasMessageContaining("in its home 'e'");
        assertThat(votersOf(script)).containsExactlyInAnyOrder("e1", "e2", "e3");

        script.member("e4").zone("e").start();
        script.runUntil(() -> !script.member("e3").isRunning());
        assertThat(votersOf(script)).containsExactlyInAnyOrder("e1", "e2", "e4");
    }

    @Test
    void healthNamesAStoppedGroupThatKeepsAMemberInDoubt() {
        ZonedScript script = new ZonedScript("s1 s2 w1 w2 w3 e1 e2 e3", "").create(PLAIN.withHome("e"));
        Stream.of("e1", "e2").forEach(name -> script.member(name).crash());
        Disk disk = script.member("w1").stop().disk();
        disk.putBack(disk.copy());
        Node moved = script.member("w1").start().node();
        script.cluster.runFor(ofSeconds(4));
        assertThat(script.await(moved.health()).warnings()).anyMatch(each -> each.endsWith("readmitted it: [p]"));

        Stream.of("e1", "e2").forEach(name -> script.member(name).start());
        script.runUntil(script.member("w1")::isSettled);
        assertThat(script.await(moved.health()).warnings()).isEmpty();
    }

    private static List<String> votersOf(ZonedScript script) {
        return script.await(script.group("e1").status()).voters();
    }
}
