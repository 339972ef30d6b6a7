package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Master;
import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.sim.SimulatedMember;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MastersTest {
    private static final Duration LEASE = ofSeconds(2);
    private static final List<String> MEMBERS = List.of("a", "b", "c");

    private Script script;
    private final Map<String, Master> masters = new LinkedHashMap<>();

    private void start(GroupOptions options) {
        script = new Script(options, builder -> {});
        for (String member : MEMBERS) {
            script.checked.watchMaster(script.member(member), script.group(member));
            masters.put(member, script.group(member).master());
        }
        script.await(masters.get("b").handOver("a"));
        script.cluster.runUntil(masters.get("a")::isMine);
    }

    @OnEveryProtocol
    void aFrozenMasterWithASlowClockIsSucceededWithAGreaterToken(Protocol protocol) {
        start(Script.ledger(protocol).withMaster(LEASE));
        List<String> announced = new ArrayList<>();
        masters.get("c").onChange(tenure -> tenure.ifPresent(known -> announced.add(known.member())));
        long token = masters.get("a").current().orElseThrow().token();
        script.member("a").computer().clockDrift(-0.01);
        script.member("b").computer().clockDrift(0.01);
        script.member("c").computer().clockDrift(0.01);
        script.runFor(LEASE);

        script.member("a").freeze();
        script.cluster.runUntil(
                () -> masters.get("b").isMine() || masters.get("c").isMine());
        assertThat(masters.get("a").isMine()).isFalse();
        script.runFor(ofMillis(100));
        Master.Tenure next = masters.get("c").current().orElseThrow();
        assertThat(next.token()).isGreaterThan(token);
        assertThat(announced).contains("a").endsWith(next.member());
    }

    @OnEveryProtocol
    void aRenewalIsHonouredInFullThoughTheLeaderAndTheMembersChange(Protocol protocol) {
        start(Script.ledger(protocol).withMaster(LEASE));
        Master.Tenure tenure = masters.get("a").current().orElseThrow();
        script.join("d", Member.Role.VOTER);
        assertThat(masters.get("a").current()).contains(tenure);

        long renewals = script.count("a", "master.lease_won");
        script.cluster
                .runUntil(() -> script.count("a", "master.lease_won") > renewals)
                .isolate("a");
        script.runFor(LEASE.multipliedBy(9).dividedBy(10));
        assertThat(masters.get("a").isMine()).isTrue();
        script.runFor(LEASE.dividedBy(10));
        assertThat(masters.get("a").isMine()).isFalse();
    }

    @OnEveryProtocol
    void leaseReadsNeedNoOtherMemberAndAreNeverStale(Protocol protocol) {
        start(Script.ledger(protocol).withLeaseReads(LEASE));
        long written = script.write("b");
        script.cluster.isolate("a");
        assertThat(script.await(script.query("a", Consistency.LEASE)).position())
                .isEqualTo(written);

        script.write("b");
        assertThat(masters.get("a").isMine()).isFalse();
        assertThat(script.rejection(script.query("a", Consistency.LEASE)))
                .isEqualTo(RejectedException.Reason.TIMED_OUT);
    }

    @OnEveryProtocol
    void mastersSpreadEvenlyAndAgainAfterAMemberReturns(Protocol protocol) {
        script = new Script(protocol);
        for (int i = 0; i < 12; i++)
            script.cluster.createGroup("m" + i, Script.ledger(protocol).withMaster(LEASE));
        script.runFor(ofSeconds(5));
        assertThat(MEMBERS).extracting(this::groupsMasteredBy).containsExactly(4L, 4L, 4L);
        script.member("c").crash();
        script.runFor(ofSeconds(10));
        assertThat(List.of("a", "b")).extracting(this::groupsMasteredBy).containsExactly(6L, 6L);
        script.member("c").start();
        script.runFor(ofSeconds(10));
        assertThat(MEMBERS).extracting(this::groupsMasteredBy).containsExactly(4L, 4L, 4L);
    }

    @Test
    void aMasterThatIsRemovedWhileItsReplicaLagsKnowsItsOwnNameToTheEnd() {
        script = new Script(
                Protocol.RAFT,
                builder -> builder.stateMachine("tally", Tally::new)
                        .allowTinyLimits()
                        .memoryBudget(200_000));
        script.cluster.createGroup("t", GroupOptions.of("tally").withMaster(ofSeconds(60)));
        SimulatedMember removed = script.member("c");
        Master master = removed.group("t").master();
        script.cluster.runUntil(master::isMine);
        removed.stateMachine("t", Tally.class).onApply = () -> script.cluster.spend(ofSeconds(60));
        for (int i = 0; i < 5; i++) script.await(script.member("a").group("t").submit(new byte[40_000]));

        script.await(script.admin("a").remove("c"));
        Set<String> namesWhileMaster = new TreeSet<>();
        script.cluster.runUntil(() -> {
            if (master.isMine())
                namesWhileMaster.add(master.current().orElseThrow().member());
            return !removed.isRunning();
        });
        assertThat(namesWhileMaster).containsExactly("c");
    }

    @OnEveryProtocol
    void leaseReadsTakeNothingFromWeakerReadsOnAMemberThatIsCutOff(Protocol protocol) {
        start(Script.ledger(protocol).withLeaseReads(LEASE));
        long written = script.write("c");
        script.cluster.isolate("c").runFor(ofSeconds(3));

        for (Consistency weak : List.of(Consistency.STALE, Consistency.atLeast(written))) {
            assertThat(script.await(script.query("c", weak)).position()).isEqualTo(written);
        }
    }

    @Test
    void aHandOverToAMasterThatHasRestartedEndsWhenItHasANewLease() {
        for (String caller : List.of("a", "b")) {
            start(Script.ledger(Protocol.QUEPAXA).withMaster(ofSeconds(4)));
            long token = masters.get("a").current().orElseThrow().token();
            script.member("a").crash().start();
            script.write("a");

            Master asked = script.group(caller).master();
            script.await(asked.handOver("a"));
            assertThat(asked.current().orElseThrow().token()).isGreaterThan(token);
        }
    }

    @Test
    void aSoleVoterIsMasterAgainAsSoonAsItHasRestarted() {
        script = new Script(Script.ledger(Protocol.QUEPAXA).withMaster(ofSeconds(30)), builder -> builder.members(1));
        script.cluster.runUntil(script.group("a").master()::isMine);
        script.member("a").crash().start();
        assertThat(script.cluster.tryRunUntil(script.group("a").master()::isMine, ofSeconds(1)))
                .isTrue();
    }

    @Test
    void aRemovedMasterKeepsItsNameUntilItIsSucceeded() {
        start(Script.ledger(Protocol.QUEPAXA).withMaster(ofSeconds(30)));
        Set<String> names = new TreeSet<>();
        masters.get("b").onChange(tenure -> tenure.ifPresent(known -> names.add(known.member())));
        script.member("a").crash();

        script.await(script.admin("b").remove("a"));
        script.runFor(ofSeconds(5));
        script.write("b");

        assertThat(names).containsExactly("a");
    }

    private long groupsMasteredBy(String member) {
        return IntStream.range(0, 12)
                .filter(i -> script.member(member).group("m" + i).master().isMine())
                .count();
    }
}
