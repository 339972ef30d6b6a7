package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Client;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Health;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Master;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedClient;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Errand;
import io.hedgerow.sim.internal.check.Errands;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls on a placed group, from members with and without a replica and from remote clients. */
class RelayTest {
    private static final GroupOptions LEDGER = Script.ledger(Protocol.QUEPAXA);

    @OnEveryProtocol
    void aMemberWithoutAReplicaMakesEveryCall(Protocol protocol) {
        PlacedScript placed = new PlacedScript(Script.ledger(protocol).withMaster(ofSeconds(1)));
        Script script = placed.script;
        String outsider = placed.outsider;
        Group group = script.group(outsider);
        long position = script.write(outsider);

        for (Consistency each : List.of(
                Consistency.LINEARIZABLE, Consistency.LEASE, Consistency.STALE, Consistency.atLeast(position))) {
            assertThat(script.await(script.query(outsider, each)).position()).isEqualTo(position);
            assertThat(script.await(group.barrier(each))).isEqualTo(position);
        }
        assertThat(script.await(group.version())).isOne();
        assertThat(script.await(group.readLog(position, 9)))
                .extracting(LoggedCommand::position)
                .containsExactly(position);
        assertThat(script.await(group.snapshot())).isEqualTo(position);
        assertThat(script.status(outsider).replicas()).isEqualTo(3);
        assertThat(script.status(placed.others.get(0)).member()).isEqualTo(placed.others.get(0));
        assertThat(script.await(script.member(outsider).node().health()).isHealthy())
                .isTrue();

        Protocol next = protocol == Protocol.RAFT ? Protocol.QUEPAXA : Protocol.RAFT;
        script.await(group.switchProtocol(next));
        script.await(group.transferLeadership(placed.others.get(0)));
        script.write(outsider);
        assertThat(script.status(outsider).protocol()).isEqualTo(next);

        String heir = placed.others.get(1);
        Master heirsView = script.group(heir).master();
        List<Boolean> told = new ArrayList<>();
        heirsView.onChange(tenure -> told.add(heirsView.isMine()));
        script.await(group.master().handOver(heir));
        script.runFor(ofSeconds(2));
        assertThat(group.master().current().orElseThrow().member()).isEqualTo(heir);
        assertThat(group.master().isMine()).isFalse();
        assertThat(told).endsWith(true);
    }

    @Test
    void whatNeedsAReplicaIsRefusedWithTheNamesOfThoseThatHaveOne() {
        PlacedScript placed = new PlacedScript(LEDGER);
        Script script = placed.script;
        List<CompletableFuture<Void>> calls = List.of(
                script.group(placed.outsider).adoptStateOf(placed.outsider),
                script.member(placed.outsider).node().skipCommand(Script.GROUP, 1));

        assertThat(calls)
                .allSatisfy(call -> assertThatThrownBy(() -> script.await(call))
                        .isInstanceOf(RejectedException.class)
                        .hasMessageContaining("has no replica")
                        .hasMessageContaining(placed.target));
    }

    @Test
    void aRelayedCommandWhoseReplyIsLostKeepsItsNumber() {
        PlacedScript placed = new PlacedScript(LEDGER);
        long before = placed.lastPosition();
        placed.cluster.link(placed.target, placed.outsider).block();
        CompletableFuture<Result> call = placed.script.submit(placed.outsider);
        placed.script.runFor(ofMillis(200));
        long applied = placed.lastPosition();
        assertThat(applied).isGreaterThan(before);
        assertThat(call).isNotDone();

        assertThat(placed.script.await(call).position()).isEqualTo(applied);
        assertThat(placed.lastPosition()).isEqualTo(applied);
    }

    /** The client reaches only the outsider, and so is served as one of release 1.0.0 is. */
    @Test
    void aClientsCommandIsRelayedUnderTheClientsOwnNumber() {
        PlacedScript placed = new PlacedScript(LEDGER);
        Script script = placed.script;
        SimulatedClient client = placed.newClient();
        placed.placement().voters().forEach(holder -> placed.cluster.cut("u", holder));
        Group group = script.await(script.checked.open(client, Script.GROUP));
        long before = script.await(script.checked.submit(client, group, 16)).position();

        placed.cluster.link(placed.outsider, "u").block();
        CompletableFuture<Result> call = script.checked.submit(client, group, 16);
        script.runFor(ofMillis(200));
        long applied = placed.lastPosition();
        assertThat(applied).isGreaterThan(before);
        placed.cluster.link(placed.outsider, "u").resetConnections();
        placed.cluster.link(placed.outsider, "u").unblock();

        assertThat(script.await(call).position()).isEqualTo(applied);
        assertThat(placed.lastPosition()).isEqualTo(applied);
    }

    @Test
    void aCommandOnANewReplicaDoesNotOvertakeThoseThatWereRelayed() {
        PlacedScript placed = new PlacedScript(LEDGER);
        Script script = placed.script;
        String outsider = placed.outsider;
        script.await(script.group(outsider).transferLeadership(placed.others.get(0)));
        placed.cluster.link(outsider, placed.target).delay(ofMillis(200));
        Writer old = new Writer(script, outsider);

        script.admin(placed.target).remove(placed.others.get(1));
        while (!script.status(outsider).member().equals(outsider)
                || !script.status(outsider).voters().contains(outsider)) script.runFor(ofMillis(1));
        old.stopped = true;
        CompletableFuture<Result> last = script.submit(outsider);

        List<Long> positions = old.finish();
        assertThat(positions).isSorted();
        assertThat(script.await(last).position()).isGreaterThan(Collections.max(positions));
    }

    @OnEveryProtocol
    void noCommandFailsWhileAMemberLosesItsReplicaAndAnotherGainsOne(Protocol protocol) {
        PlacedScript placed = new PlacedScript(Script.ledger(protocol));
        Script script = placed.script;
        List<Writer> writers = List.of(new Writer(script, placed.outsider), new Writer(script, placed.others.get(0)));

        script.await(script.admin(placed.others.get(0)).remove(placed.target));
        script.runFor(ofSeconds(1));

        for (Writer writer : writers) assertThat(writer.finish()).isSorted();
        assertThat(script.status(placed.outsider).member()).isEqualTo(placed.outsider);
    }

    @Test
    void aMemberThatGainsAReplicaIsToldWhenItBecomesMaster() {
        PlacedScript placed = new PlacedScript(LEDGER.withMaster(ofSeconds(1)));
        Script script = placed.script;
        Master master = script.group(placed.outsider).master();
        List<Boolean> told = new ArrayList<>();
        master.onChange(tenure -> told.add(master.isMine()));

        script.await(script.admin(placed.outsider).remove(placed.target));
        script.await(master.handOver(placed.outsider));
        script.runFor(ofSeconds(1));

        assertThat(told).startsWith(false).endsWith(true);
    }

    @Test
    void aMemberAndAClientMoveAndClearAHome() {
        CheckedCluster checked = new CheckedCluster(Script.builder().members(6).zones("east", "west"));
        SimulatedCluster cluster = checked.cluster().serveClients().startAll();
        cluster.createGroup("everywhere", LEDGER);
        cluster.createGroup("placed", LEDGER.withReplicas(3));
        Client client = cluster.newClient("u", cluster.members(), ofSeconds(30)).client();

        for (String name : List.of("everywhere", "placed")) {
            Group local = cluster.member("a").group(name);
            Group remote = cluster.await(client.group(name));
            cluster.await(local.moveHome("west"));
            assertThat(cluster.await(remote.status()).voters()).containsExactlyInAnyOrder("b", "d", "f");
            cluster.await(remote.moveHome("east"));
            assertThat(cluster.await(local.status()).voters()).containsExactlyInAnyOrder("a", "c", "e");
            assertThat(cluster.await(remote.status()).home()).isEqualTo("east");
            assertThatThrownBy(() -> cluster.await(remote.moveHome("north"))).isInstanceOf(RejectedException.class);
            cluster.await(remote.clearHome());
            assertThat(cluster.await(local.status()).home()).isEmpty();
        }
        assertThat(client.cluster().members()).extracting(Member::zone).containsOnly("east", "west");
    }

    @Test
    void aGroupThatIsShortOfReplicasIsAWarningAndNoProblem() {
        PlacedScript placed = new PlacedScript(LEDGER);
        placed.script.member(placed.target).crash();
        placed.script.runFor(ofSeconds(3));

        Health health =
                placed.script.await(placed.script.member(placed.outsider).node().health());

        assertThat(health.problems()).isEmpty();
        assertThat(health.warnings()).singleElement().asString().startsWith("group 'g'");
    }

    @Test
    void callsLeaveAReplicaThatIsCutOffFromItsMajority() {
        PlacedScript placed = new PlacedScript(LEDGER);
        placed.others.forEach(other -> placed.cluster.cut(placed.target, other));
        long start = placed.cluster.nanoTime();

        List<CompletableFuture<Result>> calls = List.of(
                placed.script.submit(placed.outsider), placed.script.query(placed.outsider, Consistency.LINEARIZABLE));

        calls.forEach(placed.script::await);
        assertThat(Duration.ofNanos(placed.cluster.nanoTime() - start)).isLessThan(ofSeconds(3));
    }

    @Test
    void commandsApplyOnceAndInOrderOverLinksThatLoseAndRepeatFrames() {
        PlacedScript placed = new PlacedScript(LEDGER);
        List<String> holders = placed.placement().voters();
        for (String holder : holders) {
            placed.cluster.link(placed.outsider, holder).mangle(0.05);
            placed.cluster.link(holder, placed.outsider).mangle(0.05);
        }
        Writer writer = new Writer(placed.script, placed.outsider);
        placed.script.runFor(ofSeconds(3));

        assertThat(writer.finish()).hasSizeGreaterThan(500).isSorted();
    }

    @Test
    void aClientGoesStraightToTheReplicasAndFollowsThemWhenTheyMove() {
        PlacedScript placed = new PlacedScript(LEDGER);
        Script script = placed.script;
        SimulatedClient client = placed.newClient();
        Group group = script.await(script.checked.open(client, Script.GROUP));
        script.await(script.checked.submit(client, group, 16));
        script.runFor(ofMillis(100));

        long relayedBefore = placed.cluster.link("u", placed.outsider).bytesSent();
        script.await(script.checked.submit(client, group, 100_000));
        assertThat(placed.cluster.link("u", placed.outsider).bytesSent() - relayedBefore)
                .isLessThan(1000);

        script.await(script.admin(placed.outsider).remove(placed.target));
        long position = script.await(script.checked.submit(client, group, 16)).position();
        assertThat(position).isEqualTo(placed.lastPosition());
    }

    @Test
    void aSubscriptionMissesNoEventWhenItsReplicaIsLost() {
        PlacedScript placed = new PlacedScript(
                LEDGER,
                builder -> builder.stateMachine(Errands.NAME, () -> new Errands(1, true, (steps, step) -> {})),
                checked -> {});
        Script script = placed.script;
        placed.cluster.createGroup("e", GroupOptions.of(Errands.NAME).withReplicas(3));
        List<String> holders =
                script.await(script.admin("a").placements()).get(1).voters();
        Group group = placed.cluster.members().stream()
                .filter(member -> !holders.contains(member.name()))
                .findFirst()
                .orElseThrow()
                .group("e");
        List<Long> heard = new ArrayList<>();
        group.subscribe(0, event -> heard.add(event.position()));
        byte[] oneEvent = new Errand(1, Errand.Kind.NOTHING, 1, 0, 0).bytes();

        long first = script.await(group.submitOnce("key", oneEvent)).position();
        script.member(script.await(group.status()).member()).crash();
        assertThat(script.await(group.submitOnce("key", oneEvent)).position()).isEqualTo(first);
        long second = script.await(group.submit(oneEvent)).position();

        script.runFor(ofSeconds(3));
        assertThat(heard).containsExactly(first, second);
    }

    @Test
    void withoutAMajorityCallsEndAndHoldBoundedMemory() {
        PlacedScript placed = new PlacedScript(
                LEDGER, builder -> builder.maxCommandBytes(1 << 16).memoryBudget(1 << 20), checked -> {});
        Script script = placed.script;
        Group group = script.group(placed.outsider);
        SimulatedMember outsider = script.member(placed.outsider);
        assertThat(script.rejection(group.submit(new byte[(1 << 16) + 1]))).isEqualTo(Reason.TOO_LARGE);
        placed.others.forEach(other -> script.member(other).crash());

        List<CompletableFuture<Result>> calls = new ArrayList<>();
        for (int count = 0; count < 100; count++) calls.add(script.checked.submit(outsider, group, 10_000));
        assertThat(calls.stream().filter(call -> !call.isDone())).hasSizeBetween(40, 52);
        assertThat(script.rejection(calls.get(99))).isEqualTo(Reason.OVERLOADED);
        assertThatThrownBy(() -> script.await(calls.get(0)))
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining("group 'g'");

        placed.others.forEach(other -> script.member(other).start());
        assertThat(script.await(script.checked.submit(outsider, group, 10_000)).position())
                .isEqualTo(placed.lastPosition());
    }

    @Test
    void theResultsOfABurstAreNotKeptOnceItIsOver() throws IOException {
        PlacedScript placed = new PlacedScript(LEDGER);
        Script script = placed.script;
        int before = backupBytes(script);
        Group group = script.group(placed.outsider);
        List<CompletableFuture<Result>> burst = new ArrayList<>();
        for (int count = 0; count < 1000; count++)
            burst.add(script.checked.submit(script.member(placed.outsider), group, 16));
        burst.forEach(script::await);
        assertThat(backupBytes(script)).isGreaterThan(before + 20_000);

        script.runFor(ofSeconds(2));

        assertThat(backupBytes(script)).isLessThan(before + 1000);
        assertThat(script.write(placed.outsider)).isEqualTo(placed.lastPosition());
    }

    private static int backupBytes(Script script) throws IOException {
        ByteArrayOutputStream backup = new ByteArrayOutputStream();
        script.member("a").node().backup(backup, Consistency.LINEARIZABLE);
        return backup.size();
    }

    @Test
    void callsOnADeletedGroupAndOnAStoppedMemberAreRejected() {
        PlacedScript placed = new PlacedScript(LEDGER);
        Script script = placed.script;
        Group outside = script.group(placed.outsider);
        Group inside = script.group(placed.others.get(0));

        script.member(placed.others.get(0)).stop();
        assertThat(script.rejection(inside.submit(new byte[4]))).isEqualTo(Reason.STOPPED);
        script.await(script.member(placed.outsider).node().deleteGroup(Script.GROUP));
        assertThat(script.rejection(outside.submit(new byte[4]))).isEqualTo(Reason.STOPPED);
    }

    @Test
    void aHostCallsAGroupThatIsOnEveryVoter() {
        Script script = new Script(
                LEDGER, builder -> {}, checked -> checked.history(Script.GROUP).expectGaps());
        script.join("h", Member.Role.HOST);

        long position = script.write("h");

        assertThat(script.read("h")).isEqualTo(position);
        assertThat(script.status("h").member()).isIn("a", "b", "c");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBackupTakenWithoutAReplicaRestoresIntoAWorkingCluster(boolean onDisk) throws IOException {
        PlacedScript placed = new PlacedScript(
                LEDGER, builder -> {}, checked -> checked.snapshotBytes(5 << 19).ledgersOnDisk(member -> onDisk));
        Script script = placed.script;
        long position = script.write(placed.others.get(0), 5);
        script.member(placed.target).crash();
        ByteArrayOutputStream backup = new ByteArrayOutputStream();

        Map<String, Long> saved = script.member(placed.outsider).node().backup(backup, Consistency.LINEARIZABLE);

        assertThat(saved).containsExactly(Map.entry(Script.GROUP, position));
        CheckedCluster restored = script.checked.successor(Script.builder().members(5));
        restored.inherit(script.checked, Script.GROUP, position);
        restored.history(Script.GROUP).expectGaps();
        SimulatedCluster cluster = restored.cluster();
        for (SimulatedMember founder : cluster.members())
            founder.restore(new ByteArrayInputStream(backup.toByteArray()));
        cluster.startAll();
        for (SimulatedMember member : cluster.members()) {
            assertThat(cluster.await(restored.submit(member, member.group(Script.GROUP), 16))
                            .position())
                    .isGreaterThan(position);
        }
        assertThat(cluster.members().stream()
                        .filter(member -> restored.ledger(member, Script.GROUP).isPresent()))
                .hasSize(3);
    }

    @Test
    void aBackupRestoresIntoTwoVotersAndAWitnessThatIsGivenNone() throws IOException {
        Script script = new Script(Protocol.QUEPAXA);
        ByteArrayOutputStream backup = new ByteArrayOutputStream();
        long position = script.member("a")
                .node()
                .backup(backup, Consistency.LINEARIZABLE)
                .get(Script.GROUP);
        CheckedCluster restored =
                script.checked.successor(Script.builder().members(2).witness("w"));
        restored.inherit(script.checked, Script.GROUP, position);
        SimulatedCluster cluster = restored.cluster();
        for (String voter : List.of("a", "b"))
            cluster.member(voter).restore(new ByteArrayInputStream(backup.toByteArray()));
        cluster.startAll();
        SimulatedMember survivor = cluster.member("a");
        Group group = survivor.group(Script.GROUP);
        cluster.await(restored.submit(survivor, group, 16));

        cluster.member("b").crash();

        assertThat(cluster.await(restored.submit(survivor, group, 16)).position())
                .isEqualTo(position + 2);
        GroupStatus status = cluster.await(group.status());
        assertThat(status.state()).isEqualTo(GroupStatus.State.DEGRADED);
        assertThat(status.witness()).isEqualTo("w");
        Health health = cluster.await(survivor.node().health());
        assertThat(health.problems()).isEmpty();
        assertThat(health.warnings()).singleElement().asString().contains("witness");
    }

    @Test
    void aBackupFailsRatherThanLeaveOutAGroupThatCannotBeReached() {
        PlacedScript placed = new PlacedScript(LEDGER);
        placed.cluster.isolate(placed.outsider);
        Node node = placed.script.member(placed.outsider).node();

        assertThatThrownBy(() -> node.backup(new ByteArrayOutputStream(), Consistency.STALE))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("could not copy group 'g'");
    }

    /** A command every five milliseconds, through one handle. */
    private static final class Writer {
        private final Script script;
        private final List<CompletableFuture<Result>> calls = new ArrayList<>();
        boolean stopped;

        Writer(Script script, String member) {
            this.script = script;
            submitNext(script.member(member), script.group(member));
        }

        /** Stops, demands that every command succeeded, and gives their positions. */
        List<Long> finish() {
            stopped = true;
            return calls.stream().map(call -> script.await(call).position()).toList();
        }

        private void submitNext(SimulatedMember member, Group group) {
            if (stopped) return;
            calls.add(script.checked.submit(member, group, 16));
            script.cluster.schedule(ofMillis(5), () -> submitNext(member, group));
        }
    }
}
