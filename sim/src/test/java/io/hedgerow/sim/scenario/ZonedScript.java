package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Placement;
import io.hedgerow.api.Placement.State;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A checked cluster in which the first letter of each member's name is its zone. Its one group is made later. */
final class ZonedScript {
    static final String GROUP = "p";
    static final GroupOptions THREE = Script.ledger(Protocol.QUEPAXA).withReplicas(3);
    static final Duration REPAIR_AFTER = ofSeconds(4);

    final CheckedCluster checked;
    final SimulatedCluster cluster;
    private final String operator;

    /** Both lists of names are separated by spaces. Calls on the cluster are made on the first founder. */
    ZonedScript(String founders, String hosts) {
        this(founders, hosts, builder -> {});
    }

    ZonedScript(String founders, String hosts, Consumer<ClusterBuilder> settings) {
        ClusterBuilder builder = Script.builder().members(founders.split(" ")).repairAfter(REPAIR_AFTER);
        settings.accept(builder);
        checked = new CheckedCluster(builder);
        cluster = checked.cluster();
        checked.history(GROUP).expectGaps();
        cluster.members().forEach(member -> member.zone(member.name().substring(0, 1)));
        cluster.startAll();
        operator = founders.split(" ")[0];
        if (!hosts.isEmpty()) join(Member.Role.HOST, hosts.split(" "));
    }

    void join(Member.Role role, String... names) {
        for (String name : names) {
            SimulatedMember added = cluster.newMember(name).zone(name.substring(0, 1));
            await(admin().add(name, added.address(), role));
            await(added.start().node().ready());
        }
        cluster.runFor(ofSeconds(1));
    }

    ZonedScript create(GroupOptions options) {
        await(member(operator).node().createGroup(GROUP, options));
        write(operator);
        return this;
    }

    /** Makes more groups, and writes once to each. */
    List<String> createMany(int count, GroupOptions options) {
        List<String> names =
                IntStream.range(0, count).mapToObj(index -> "m" + index).toList();
        for (String name : names) {
            checked.history(name).expectGaps();
            await(checked.submit(member(operator), await(member(operator).node().createGroup(name, options)), 16));
        }
        return names;
    }

    SimulatedMember member(String name) {
        return cluster.member(name);
    }

    Cluster admin() {
        return member(operator).node().cluster();
    }

    Group group(String member) {
        return member(member).group(GROUP);
    }

    <T> T await(CompletableFuture<T> future) {
        return cluster.await(future);
    }

    CompletableFuture<Result> submit(String member) {
        return checked.submit(member(member), group(member), 16);
    }

    long write(String member) {
        return await(submit(member)).position();
    }

    long write(String member, int commands) {
        for (int i = 1; i < commands; i++) write(member);
        return write(member);
    }

    /** Writes on one member and reads on another. The checkers see to it that nothing earlier is missing. */
    void assertServes(String writer, String reader) {
        long position = write(writer);
        assertThat(read(reader)).isGreaterThanOrEqualTo(position);
    }

    long read(String member) {
        return read(member, GROUP);
    }

    long read(String member, String group) {
        return await(checked.query(member(member), member(member).group(group), Consistency.LINEARIZABLE))
                .position();
    }

    /** Writes steadily on a member while the action runs, demands that every write succeeds, and gives the slowest. */
    Duration writeDuring(String member, Runnable action) {
        Group group = group(member);
        long before = checked.history(GROUP).lastPosition();
        List<CompletableFuture<Long>> took = new ArrayList<>();
        boolean[] over = {false};
        cluster.schedule(Duration.ZERO, new Runnable() {
            @Override
            public void run() {
                if (over[0]) return;
                long start = cluster.nanoTime();
                took.add(checked.submit(member(member), group, 16).thenApply(result -> cluster.nanoTime() - start));
                cluster.schedule(ofMillis(50), this);
            }
        });
        action.run();
        over[0] = true;
        long slowest = took.stream().mapToLong(this::await).max().orElseThrow();
        assertThat(read(member)).isGreaterThanOrEqualTo(before + took.size());
        return Duration.ofNanos(slowest);
    }

    List<Placement> placements() {
        return await(admin().placements());
    }

    Placement placement() {
        return placements().stream()
                .filter(each -> each.group().equals(GROUP))
                .findFirst()
                .orElseThrow();
    }

    void runUntil(BooleanSupplier condition) {
        for (int step = 0; !condition.getAsBoolean(); step++) {
            if (step == 1200) throw new AssertionError("not within a minute: " + placements());
            cluster.runFor(ofMillis(50));
        }
    }

    /** Runs until every group is settled, and has stayed so for long enough that the placer has no more to do. */
    void settle() {
        long before;
        do {
            before = moves();
            runUntil(() -> placements().stream().allMatch(each -> each.state() == State.SETTLED));
            cluster.runFor(ofSeconds(1));
        } while (moves() != before);
    }

    long moves() {
        return Stream.of("repair", "drain", "home", "spread", "balance")
                .mapToLong(cause -> count("placement." + cause))
                .sum();
    }

    long count(String event) {
        return cluster.members().stream()
                .mapToLong(member -> member.meters().count(event))
                .sum();
    }

    long replicasOn(String member) {
        return placements().stream()
                .filter(each -> each.voters().contains(member))
                .count();
    }

    /** Cuts each member of the first list from each of the second. */
    void cut(String some, String others) {
        for (String one : some.split(" ")) {
            for (String other : others.split(" ")) cluster.cut(one, other);
        }
    }

    /** The member's snapshots and folders of users' groups. */
    List<String> groupFiles(String member) {
        return member(member).disk().files().stream()
                .filter(name -> name.matches("snapshot-0*[1-9]\\d*-.*"))
                .toList();
    }

    String refusal(CompletableFuture<?> call) {
        Throwable failure = catchThrowable(() -> await(call));
        assertThat(failure).isInstanceOf(RejectedException.class);
        return String.valueOf(failure.getMessage());
    }
}
