package io.hedgerow.sim.scenario;

import static io.hedgerow.sim.scenario.ZonedScript.GROUP;
import static io.hedgerow.sim.scenario.ZonedScript.REPAIR_AFTER;
import static io.hedgerow.sim.scenario.ZonedScript.THREE;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.Placement;
import io.hedgerow.api.Placement.State;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Quirks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PlacementTest {
    @OnEveryProtocol
    void aLostMembersReplicaIsRebuiltAndALeaversIsHandedOverUnderLoad(Protocol protocol) {
        ZonedScript script = new ZonedScript("a b c", "x1 x2 x3 x4 x5", Script::shortLog);
        script.create(THREE.withProtocol(protocol).withHome("x"));

        script.writeDuring("x3", () -> {
            script.member("x1").crash();
            script.runUntil(() -> !script.placement().voters().contains("x1"));
            script.settle();
            script.await(script.admin().remove("x2"));
            script.runUntil(() -> !script.member("x2").isRunning());
        });

        assertThat(script.placement().voters()).containsExactlyInAnyOrder("x3", "x4", "x5");
        script.member("x3").crash();
        assertThat(script.write("x4")).isEqualTo(script.read("a"));
    }

    @Test
    void replicasSpreadOverZonesAreRebuiltWhenOneIsLostAndSpreadAgainWhenItReturns() {
        ZonedScript script = new ZonedScript("a1 b1 c1", "a2 b2 c2");
        List<String> groups = script.createMany(12, THREE);
        assertThat(script.placements()).allMatch(group -> zonesOf(group) == 3);
        assertThat(script.moves()).isZero();

        script.member("c1").crash();
        script.member("c2").crash();
        script.cluster.runFor(ofSeconds(3));
        assertThat(script.placements())
                .allMatch(
                        group -> group.state() == State.SHORT && group.detail().contains("after 4 s of silence"));
        assertThat(script.member("b2").meters().values()).containsEntry("hedgerow.placement.short", 12L);
        script.settle();
        assertThat(script.count("placement.repair")).isEqualTo(12);

        script.member("c1").start();
        script.member("c2").start();
        script.runUntil(() -> script.placements().stream().allMatch(group -> zonesOf(group) == 3));
        script.settle();
        assertThat(script.cluster.members()).allMatch(member -> script.replicasOn(member.name()) == 6);
        for (String group : groups)
            assertThat(script.read("c2", group))
                    .isEqualTo(script.checked.history(group).completedPosition())
                    .isPositive();
    }

    @Test
    void aNewHostTakesItsShareAndRestartsMoveNothing() {
        ZonedScript script = new ZonedScript("z1 z2 z3", "");
        script.createMany(8, THREE);
        script.join(Member.Role.HOST, "z4");
        script.settle();
        assertThat(script.cluster.members()).allMatch(member -> script.replicasOn(member.name()) == 6);
        assertThat(script.count("replica.dropped")).isEqualTo(6);
        List<Placement> before = script.placements();

        for (SimulatedMember member : script.cluster.members()) {
            member.crash();
            script.cluster.runFor(REPAIR_AFTER.minusSeconds(1));
            member.start();
            script.cluster.runFor(ofSeconds(2));
        }
        script.cluster.members().forEach(SimulatedMember::crash);
        script.cluster.runFor(REPAIR_AFTER.multipliedBy(2));
        script.cluster.startAll().runFor(REPAIR_AFTER.multipliedBy(2));

        assertThat(script.placements()).isEqualTo(before);
        assertThat(script.moves()).isEqualTo(6);
    }

    @Test
    void aHostHoldsNoOrdinaryGroupUntilItIsPromotedAndTakesItsCallsAllTheSame() {
        ZonedScript script = new ZonedScript("a b c", "x").create(Script.ledger(Protocol.RAFT));
        long configuration = script.await(script.group("a").status()).configuration();
        script.join(Member.Role.HOST, "y");

        script.assertServes("x", "a");
        assertThat(script.checked.ledger(script.member("x"), GROUP)).isEmpty();
        assertThat(script.await(script.group("a").status()).configuration()).isEqualTo(configuration);

        script.await(script.admin().promote("x"));
        assertThat(script.await(script.group("a").status()).voters()).contains("x");
        assertThat(script.checked.ledger(script.member("x"), GROUP)).isPresent();
    }

    @Test
    void aHostThatReturnsEmptyIsRefilledWithoutWaiting() {
        ZonedScript script = new ZonedScript("a b c", "x1 x2 x3", builder -> builder.repairAfter(Duration.ofHours(1)));
        script.create(THREE.withHome("x"));
        script.checked.wipe(script.member("x1"));
        script.member("x1").start();
        script.runUntil(() -> script.count("placement.repair") > 0);
        script.settle();

        script.member("x2").crash();
        script.assertServes("x1", "a");
    }

    @Test
    void aNewcomerThatDiesIsExchangedAndDropsItsCopyWhenItReturns() {
        ZonedScript script = new ZonedScript("a b c", "x1 x2 x3 x4 x5").create(THREE.withHome("x"));
        script.cut("x4", "x1 x2 x3");
        script.admin().remove("x1");
        script.runUntil(() -> script.placement().joining().contains("x4"));
        script.cluster.runFor(ofSeconds(1));
        assertThat(script.placement().leaving()).containsExactly("x1");
        script.member("x4").crash();
        script.runUntil(() -> !script.member("x1").isRunning());

        assertThat(script.placement().voters()).containsExactlyInAnyOrder("x2", "x3", "x5");
        script.cluster.heal();
        script.member("x4").start();
        script.runUntil(script.member("x4")::isSettled);
        assertThat(script.groupFiles("x4")).isEmpty();
    }

    @Test
    void aRepairDoesNotWaitForEverOnANewcomerThatCannotCatchUp() {
        ZonedScript script = new ZonedScript("a b c", "x1 x2 x3 x4 x5").create(THREE.withHome("x"));
        script.cut("x4", "x2 x3");
        script.member("x1").crash();
        script.cluster.runFor(ofSeconds(50));
        assertThat(script.placement().joining()).containsExactly("x4");

        script.settle();
        assertThat(script.placement().voters()).containsExactlyInAnyOrder("x2", "x3", "x5");
    }

    @Test
    void aMoveToAMemberWhoseStateMachineHaltsGoesBackAndIsNotTriedAgain() {
        ZonedScript script = new ZonedScript("z1 z2 z3", "");
        List<String> groups = script.createMany(2, THREE);
        groups.forEach(group -> script.checked.quirks().plant("z4", group, Quirks.Effect.THROWS));
        script.join(Member.Role.HOST, "z4");
        script.cluster.runFor(ofSeconds(30));
        assertThat(script.count("replica.halted")).isOne();
        assertThat(script.count("replica.dropped")).isZero();
        assertThat(script.count("epoch.sealed")).isZero();

        script.settle();
        script.cluster.runFor(ofSeconds(15));
        assertThat(script.replicasOn("z4")).isZero();
        assertThat(script.moves()).isEqualTo(2);
        script.member("z2").crash();
        for (String group : groups) assertThat(script.read("z3", group)).isPositive();
    }

    @Test
    void theViewSaysWhyARepairIsHeldBack() {
        ZonedScript script = new ZonedScript("a b c", "x1 x2 x3 y1 y2").create(THREE.withHome("x"));
        script.member("x1").crash();
        script.cluster.runFor(REPAIR_AFTER.multipliedBy(2));
        assertThat(script.placement().absent()).containsExactly("x1");
        assertThat(script.placement().detail()).contains("no other voter or host in its home 'x'");

        script.member("x2").crash();
        script.cluster.runFor(ofSeconds(2));
        script.join(Member.Role.HOST, "x4");
        script.cluster.runFor(REPAIR_AFTER.multipliedBy(2));
        assertThat(script.placement().state()).isEqualTo(State.NO_MAJORITY);
        assertThat(script.await(script.member("y1").node().cluster().placements()))
                .containsExactly(script.placement());
        assertThat(script.moves()).isZero();

        script.member("x2").start();
        script.settle();
        assertThat(script.placement().voters()).containsExactlyInAnyOrder("x2", "x3", "x4");
    }

    @Test
    void aNewGroupAvoidsMembersThatAreDown() {
        ZonedScript script = new ZonedScript("a b c", "x y");
        script.member("b").crash();
        script.member("x").crash();
        script.cluster.runFor(ofSeconds(2));
        script.await(script.member("y").node().createGroup(GROUP, THREE));

        script.assertServes("y", "a");
        assertThat(script.placement().voters()).containsExactlyInAnyOrder("a", "c", "y");
    }

    @Test
    void whatWouldLeaveAGroupShortIsRefusedAndADeclaredGroupComesOnceItCan() {
        GroupOptions five = THREE.withReplicas(5);
        ZonedScript script = new ZonedScript("a b c", "", builder -> builder.group(GROUP, five));
        assertThat(script.refusal(script.member("a").node().group(GROUP))).contains("needs 5 voters or hosts");

        script.join(Member.Role.HOST, "x", "y");
        script.cluster.runFor(ofSeconds(2));
        script.assertServes("a", "a");
        assertThat(script.refusal(script.admin().remove("x"))).contains("'p' needs 5", "only 4 would be left");
    }

    @Test
    void everyNewFeatureWaitsForTheSecondLevelAndZonesFollowTheRaise() {
        SimulatedCluster cluster = new CheckedCluster(Script.builder()).cluster();
        cluster.members().forEach(member -> member.zone("z"));
        cluster.member("c").newestLevel(1);
        cluster.startAll();
        Node node = cluster.member("a").node();
        GroupOptions plain = Script.ledger(Protocol.RAFT);
        List<CompletableFuture<?>> calls = new ArrayList<>(List.of(
                node.cluster().add("x", "x:1", Member.Role.HOST),
                node.cluster().add("w", "w:1", Member.Role.WITNESS),
                node.createGroup("g", THREE),
                node.createGroup("g", plain.withHome("z")),
                node.createGroup("g", plain.withCommitQuorum(2))));
        for (Protocol protocol : Protocol.values()) {
            if (protocol.compareTo(Protocol.MENCIUS) > 0)
                calls.add(node.createGroup("g", plain.withProtocol(protocol)));
        }
        for (CompletableFuture<?> call : calls)
            assertThatThrownBy(() -> cluster.await(call)).hasMessageContaining("hedgerow raise-level");

        cluster.member("c").stop().newestLevel(2).start();
        cluster.runFor(ofSeconds(2));
        cluster.await(node.cluster().raiseFormatLevel());
        cluster.runFor(ofSeconds(2));
        assertThat(node.cluster().members()).extracting(Member::zone).containsOnly("z");
        assertThat(cluster.await(node.createGroup("g", THREE.withHome("z"))).name())
                .isEqualTo("g");
    }

    private static long zonesOf(Placement group) {
        return group.voters().stream().map(name -> name.charAt(0)).distinct().count();
    }
}
