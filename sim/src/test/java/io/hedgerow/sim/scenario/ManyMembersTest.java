package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.Meters;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

/** What members say to each other must depend on the size of their groups, and not on that of the cluster. */
class ManyMembersTest {
    private static final String STEPS = "hedgerow.work unit steps";
    private static final GroupOptions PLACED = GroupOptions.of("tally").withReplicas(3);

    private static SimulatedCluster withHosts(int hosts) {
        return Script.builder().stateMachine("tally", Tally::new).hosts(hosts).start();
    }

    /** Creates a placed group, and returns the hosts that have no replica of it. */
    private static List<SimulatedMember> outsiders(SimulatedCluster cluster, String group) {
        Group created = cluster.await(cluster.member("a").node().createGroup(group, PLACED));
        cluster.await(created.submit(Tally.ONE));
        List<String> voters = cluster.await(created.status()).voters();
        return cluster.members().stream()
                .filter(member -> member.name().startsWith("h") && !voters.contains(member.name()))
                .toList();
    }

    private static long between(SimulatedCluster cluster, SimulatedMember one, SimulatedMember other) {
        return cluster.link(one.name(), other.name()).bytesSent()
                + cluster.link(other.name(), one.name()).bytesSent();
    }

    @Test
    void hostsThatShareNoGroupNeverTalkAndKeepNoMetersOfEachOther() {
        SimulatedCluster cluster = withHosts(6);
        List<SimulatedMember> outsiders = outsiders(cluster, "g");
        cluster.runFor(ofSeconds(3));

        SimulatedMember first = outsiders.get(0);
        for (SimulatedMember host : cluster.members().subList(3, 9)) {
            if (host != first) assertThat(between(cluster, first, host)).isZero();
        }
        assertThat(first.meters().values().keySet())
                .filteredOn(key -> key.startsWith("hedgerow.peer.reachable"))
                .hasSize(3);
        assertThat(cluster.member("a").node().cluster().members()).allMatch(Member::reachable);
    }

    @Test
    void aLinkThatWasDialledForACallGoesWhenIdleAndComesBackForTheNext() {
        SimulatedCluster cluster = Script.builder()
                .stateMachine("tally", Tally::new)
                .zones("x", "x", "x", "y", "y", "y", "z")
                .hosts(4)
                .start();
        cluster.await(cluster.member("a").node().createGroup("g", PLACED.withHome("y")));
        SimulatedMember caller = cluster.member("h4");
        List<SimulatedMember> holders = cluster.members().subList(3, 6);
        LongSupplier traffic = () -> holders.stream()
                .mapToLong(holder -> between(cluster, caller, holder))
                .sum();
        Group group = caller.group("g");
        cluster.await(group.submit(Tally.ONE));
        assertThat(traffic.getAsLong()).isPositive();

        cluster.runFor(ofSeconds(120));
        long whenIdle = traffic.getAsLong();
        cluster.runFor(ofSeconds(5));
        assertThat(traffic.getAsLong()).isEqualTo(whenIdle);
        assertThat(holders.get(0).node().cluster().members())
                .filteredOn(member -> member.zone().equals("y"))
                .as("links within the group stay")
                .allMatch(Member::reachable);

        assertThat(Tally.valueOf(cluster.await(group.submit(Tally.ONE)))).isEqualTo(2);
    }

    @Test
    void theLossOfAMemberWakesOnlyTheGroupsThatItIsIn() {
        SimulatedCluster cluster = withHosts(1);
        for (int group = 0; group < 50; group++)
            cluster.await(cluster.member("a").node().createGroup("g" + group, GroupOptions.of("tally")));
        cluster.runFor(ofSeconds(10));
        Meters voter = cluster.member("b").meters();
        long before = voter.values().get(STEPS);

        cluster.member("h1").kill();
        cluster.runFor(ofSeconds(3));
        assertThat(voter.values().get(STEPS) - before)
                .as("the directory's steps")
                .isLessThan(25);

        cluster.member("c").kill();
        cluster.runFor(ofSeconds(3));
        assertThat(voter.values().get(STEPS) - before).isGreaterThanOrEqualTo(50);
    }

    @Test
    void oneVoterTellsAHostOfTheDirectorysNewsAndAnotherStepsInIfItCannot() {
        SimulatedCluster cluster = withHosts(1).runFor(ofSeconds(3));
        List<String> voters = List.of("a", "b", "c");
        Node admin = cluster.member("a").node();
        Node host = cluster.member("h1").node();
        Map<String, Long> sent = new TreeMap<>();
        for (String voter : voters) sent.put(voter, -cluster.link(voter, "h1").bytesSent());

        for (int group = 0; group < 100; group++)
            cluster.await(admin.createGroup("g" + group, GroupOptions.of("tally")));
        cluster.runFor(ofMillis(5));
        assertThat(cluster.await(host.cluster().placements())).hasSize(100);
        for (String voter : voters) sent.merge(voter, cluster.link(voter, "h1").bytesSent(), Long::sum);
        String informant = Collections.max(voters, Comparator.comparing(sent::get));
        long most = sent.remove(informant);
        assertThat(sent.values()).allMatch(bytes -> bytes < most / 10);

        cluster.cut(informant, "h1");
        cluster.await(admin.createGroup("last", GroupOptions.of("tally")));
        cluster.runFor(ofSeconds(2));
        assertThat(cluster.await(host.cluster().placements())).hasSize(101);
    }

    @OnEveryProtocol
    void aWriteFarFromItsGroupsHomeCostsOneRoundTrip(Protocol protocol) {
        Duration oneWay = ofMillis(50);
        Script script = new Script(
                Script.ledger(protocol).withHome("near"),
                builder -> builder.members(4).zones("near", "near", "near", "far"));
        for (String near : List.of("a", "b", "c")) {
            script.cluster.link(near, "d").delay(oneWay);
            script.cluster.link("d", near).delay(oneWay);
        }
        script.runFor(ofSeconds(2));
        script.write("d");

        for (int write = 0; write < 10; write++) {
            long start = script.cluster.nanoTime();
            script.write("d");
            assertThat(Duration.ofNanos(script.cluster.nanoTime() - start)).isBetween(ofMillis(100), ofMillis(110));
        }
    }

    @Test
    void aDistantLearnerThatFellBehindABusyGroupJoinsTheFeedAgain() {
        Script script = new Script(
                Script.ledger(Protocol.QUEPAXA).withHome("near"),
                builder -> builder.members(4).zones("near", "near", "near", "far"));
        for (String near : List.of("a", "b", "c")) {
            script.cluster.link(near, "d").delay(ofMillis(50));
            script.cluster.link("d", near).delay(ofMillis(50));
        }
        script.load(ofMillis(5), "a");
        script.member("d").kill();
        script.runFor(ofSeconds(1));
        script.member("d").start();
        script.runFor(ofSeconds(3));

        long fetches = script.count("d", "catch_up.log");
        script.runFor(ofSeconds(1));
        assertThat(fetches).isPositive();
        assertThat(script.count("d", "catch_up.log")).isEqualTo(fetches);
        assertThat(script.applied("a") - script.applied("d")).isLessThan(15);
    }
}
