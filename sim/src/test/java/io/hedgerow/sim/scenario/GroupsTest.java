package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.io.IOError;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Many groups and many machines on one node, and what a failure in one of them does to the rest. */
class GroupsTest {
    private SimulatedCluster cluster;

    private void start(GroupOptions options, String... groups) {
        cluster = Script.builder()
                .stateMachine("tally", Tally::new)
                .stateMachine("other", Tally::new)
                .start();
        for (String group : groups) cluster.createGroup(group, options);
    }

    private static GroupOptions tally(Protocol protocol) {
        return GroupOptions.of("tally").withProtocol(protocol);
    }

    private long add(String member, String group) {
        return Tally.valueOf(cluster.await(cluster.member(member).group(group).submit(Tally.ONE)));
    }

    @OnEveryProtocol
    void manyGroupsShareSyncsAndSurviveABlackout(Protocol protocol) {
        String[] names = IntStream.range(0, 50).mapToObj(i -> "g" + i).toArray(String[]::new);
        start(tally(protocol), names);
        for (String name : names) add("a", name);
        List<Group> groups = Stream.of(names).map(cluster.member("a")::group).toList();
        long syncs = cluster.member("a").disk().syncs();
        groups.stream().map(group -> group.submit(Tally.ONE)).toList().forEach(cluster::await);
        assertThat(cluster.member("a").disk().syncs() - syncs).isLessThan(names.length / 3);

        cluster.members().forEach(SimulatedMember::restart);
        for (String name : names) assertThat(add("b", name)).isEqualTo(3);
    }

    @OnEveryProtocol
    void aDeletedGroupGoesEverywhereAndItsNameStartsAfresh(Protocol protocol) {
        start(tally(protocol), "t");
        add("c", "t");
        cluster.await(cluster.member("c").group("t").snapshot());
        Group old = cluster.member("a").group("t");
        cluster.member("c").crash();
        cluster.await(cluster.member("a").node().deleteGroup("t"));
        assertThatThrownBy(() -> cluster.await(old.submit(Tally.ONE))).hasMessageContaining("deleted");

        cluster.createGroup("t", tally(protocol));
        cluster.member("c").start();
        cluster.runFor(ofSeconds(3));
        assertThat(add("c", "t")).isEqualTo(1);
        assertThat(cluster.member("c").disk().files()).noneMatch(file -> file.startsWith("snapshot-1-"));
    }

    @OnEveryProtocol
    void severalMachinesShareOneOrderAndOneSnapshot(Protocol protocol) {
        start(GroupOptions.of("tally", "other").withProtocol(protocol), "t");
        add("a", "t");
        add("a", "t");
        Result other =
                cluster.await(cluster.member("a").group("t").machine("other").submit(Tally.ONE));
        assertThat(List.of(other.position(), Tally.valueOf(other))).containsExactly(3L, 1L);
        assertThat(cluster.await(cluster.member("a").group("t").snapshot())).isEqualTo(3);

        Group restored = cluster.member("a").restart().group("t");
        assertThat(Tally.valueOf(cluster.await(restored.machine("other").query(Tally.ONE))))
                .isEqualTo(1);
        assertThat(add("a", "t")).isEqualTo(3);
    }

    @OnEveryProtocol
    void aCommandThatThrowsHaltsItsGroupAloneUntilItIsSkipped(Protocol protocol) {
        start(tally(protocol), "t", "u");
        add("a", "t");
        Group poisoned = cluster.member("a").group("t");
        assertThatThrownBy(() -> cluster.await(poisoned.submit(Tally.POISON)))
                .isInstanceOf(OutcomeUnknownException.class);
        cluster.runFor(ofSeconds(5));
        assertThat(cluster.await(poisoned.status()).detail()).contains("position 2", "poisoned");
        assertThatThrownBy(() -> add("a", "t"))
                .isInstanceOfSatisfying(
                        RejectedException.class, e -> assertThat(e.reason()).isEqualTo(Reason.STOPPED));
        assertThat(add("b", "u")).isEqualTo(1);

        cluster.await(cluster.member("a").node().skipCommand("t", 2));
        cluster.runFor(ofSeconds(1));
        assertThat(add("b", "t")).isEqualTo(2);
        assertThat(add("a", "t")).isEqualTo(3);
    }

    @OnEveryProtocol
    void closingEndsEveryCallAndTheSameDirectoryOpensAgain(Protocol protocol) {
        start(tally(protocol), "t");
        add("a", "t");
        Node node = cluster.member("a").node();
        Group group = cluster.member("a").group("t");
        cluster.isolate("a");
        List<CompletableFuture<?>> calls =
                List.of(group.submit(Tally.ONE), group.query(Tally.ONE), node.deleteGroup("none"));
        cluster.runFor(ofMillis(10));

        cluster.member("a").stop();
        node.close();
        cluster.runFor(ofMillis(1));
        assertThat(calls).allMatch(CompletableFuture::isCompletedExceptionally);
        assertThat(cluster.member("a").stateMachine("t", Tally.class).closed).isTrue();
        cluster.heal().member("a").start();
        assertThat(add("a", "t")).isBetween(2L, 3L);
    }

    @Test
    void aNodeThatNeverMetItsPeersCloses() {
        SimulatedCluster alone = Script.builder().build();
        CompletableFuture<Void> ready = alone.member("a").start().node().ready();
        alone.member("a").stop();
        assertThatThrownBy(() -> alone.await(ready)).isInstanceOf(RejectedException.class);
    }

    @Test
    void anErrorOfAnyKindInApplyHaltsTheReplica() {
        start(tally(Protocol.QUEPAXA), "t");
        add("a", "t");
        Tally tally = cluster.member("a").stateMachine("t", Tally.class);
        tally.onApply = () -> {
            tally.onApply = () -> {};
            throw new IOError(new IOException("once"));
        };

        add("b", "t");
        add("b", "t");
        cluster.runFor(ofSeconds(1));

        assertThat(cluster.await(cluster.member("a").group("t").status()).detail())
                .contains("position 2", "once");
        assertThat(tally.count).isEqualTo(1);
    }

    /** A client would otherwise take such a query from member to member, and halt them all. */
    @Test
    void anErrorInAQueryRejectsThatQueryAlone() {
        start(tally(Protocol.QUEPAXA), "t");
        add("a", "t");
        cluster.member("a").stateMachine("t", Tally.class).onQuery = () -> {
            throw new StackOverflowError();
        };

        assertThatThrownBy(() -> cluster.await(cluster.member("a").group("t").query(Tally.ONE)))
                .isInstanceOfSatisfying(
                        RejectedException.class, e -> assertThat(e.reason()).isEqualTo(Reason.QUERY_FAILED));
        assertThat(add("a", "t")).isEqualTo(2);
    }

    @Test
    void anErrorInWritingASnapshotOnlyDelaysIt() {
        start(tally(Protocol.QUEPAXA), "t");
        add("a", "t");
        Tally tally = cluster.member("a").stateMachine("t", Tally.class);
        tally.onSnapshotWrite = () -> {
            tally.onSnapshotWrite = () -> {};
            throw new IOError(new IOException("once"));
        };

        assertThat(cluster.await(cluster.member("a").group("t").snapshot())).isEqualTo(1);
    }

    @OnEveryProtocol
    void leadersSpreadEvenlyAndAgainAfterAMemberReturns(Protocol protocol) {
        String[] names = IntStream.range(0, 6).mapToObj(i -> "g" + i).toArray(String[]::new);
        start(tally(protocol), names);
        assertThat(leadersAfterSomeWork(names)).containsExactly("a", "a", "b", "b", "c", "c");

        cluster.member("c").crash();
        assertThat(leadersAfterSomeWork(names)).doesNotContain("c").contains("a", "b");

        cluster.member("c").start();
        assertThat(leadersAfterSomeWork(names)).containsExactly("a", "a", "b", "b", "c", "c");
    }

    private List<String> leadersAfterSomeWork(String[] groups) {
        for (int round = 0; round < 30; round++) {
            for (String group : groups) add(round % 2 == 0 ? "a" : "b", group);
            cluster.runFor(ofMillis(500));
        }
        return Stream.of(groups)
                .map(group ->
                        cluster.await(cluster.member("a").group(group).status()).leader())
                .sorted()
                .toList();
    }
}
