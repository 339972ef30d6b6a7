package io.hedgerow.sim.scenario;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Ledger;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A checked cluster with one group, and the words in which scenarios are told. Every checker runs throughout. */
final class Script {
    static final String GROUP = "g";

    final CheckedCluster checked;
    final SimulatedCluster cluster;

    Script(Protocol protocol) {
        this(protocol, builder -> {});
    }

    Script(Protocol protocol, Consumer<ClusterBuilder> settings) {
        this(ledger(protocol), settings);
    }

    Script(GroupOptions options, Consumer<ClusterBuilder> settings) {
        this(options, settings, checked -> {});
    }

    /** {@code beforeStart} may set up the ledgers and the members. */
    Script(GroupOptions options, Consumer<ClusterBuilder> settings, Consumer<CheckedCluster> beforeStart) {
        ClusterBuilder builder = builder();
        settings.accept(builder);
        checked = new CheckedCluster(builder);
        beforeStart.accept(checked);
        cluster = checked.cluster().startAll();
        cluster.createGroup(GROUP, options);
        write("a");
    }

    static ClusterBuilder builder() {
        ClusterBuilder builder =
                SimulatedCluster.withSeed(Long.getLong("sim.seed", 1)).segmentBytes(16 << 10);
        return Boolean.getBoolean("sim.trace") ? builder.trace(System.err::println) : builder;
    }

    static GroupOptions ledger(Protocol protocol) {
        return GroupOptions.of(CheckedCluster.LEDGER).withProtocol(protocol);
    }

    /** Keeps so little log that a member which misses a few hundred commands needs a snapshot. */
    static void shortLog(ClusterBuilder builder) {
        builder.segmentBytes(4096).retention(20, ofHours(1), 1 << 30);
    }

    SimulatedMember member(String name) {
        return cluster.member(name);
    }

    Group group(String member) {
        return member(member).group(GROUP);
    }

    Cluster admin(String member) {
        return member(member).node().cluster();
    }

    <T> T await(CompletableFuture<T> future) {
        return cluster.await(future);
    }

    void runFor(Duration time) {
        cluster.runFor(time);
    }

    CompletableFuture<Result> submit(String member) {
        return checked.submit(member(member), group(member), 16);
    }

    /** Writes one command, and gives its position. */
    long write(String member) {
        return await(submit(member)).position();
    }

    /** Writes commands one after another, and gives the position of the last. */
    long write(String member, int commands) {
        for (int i = 1; i < commands; i++) write(member);
        return write(member);
    }

    CompletableFuture<Result> query(String member, Consistency consistency) {
        return checked.query(member(member), group(member), consistency);
    }

    /** Reads linearizably, and gives the position seen. */
    long read(String member) {
        return await(query(member, Consistency.LINEARIZABLE)).position();
    }

    GroupStatus status(String member) {
        return await(group(member).status());
    }

    /** The position that the member's ledger holds, with no call made. */
    long applied(String member) {
        return member(member).stateMachine(GROUP, Ledger.class).position();
    }

    long count(String member, String event) {
        return member(member).meters().count(event);
    }

    /** Makes the member lead, as far as the protocol has leaders. */
    void lead(String member) {
        if (status(member).protocol() != Protocol.MENCIUS) await(group(member).transferLeadership(member));
        write(member, 3);
    }

    void join(String name, Member.Role role) {
        SimulatedMember added = cluster.newMember(name);
        await(admin(runningMember()).add(name, added.address(), role));
        await(added.start().node().ready());
        settle(name);
    }

    /** Runs until the members serve in all groups, with the voters and learners that the directory wants. */
    void settle(String... members) {
        for (String name : members) cluster.runUntil(member(name)::isSettled);
    }

    /** Flips a byte in the middle of the first of the member's files whose name starts this way. */
    String damage(String member, String prefix) {
        Disk disk = member(member).disk();
        String file = disk.files().stream()
                .filter(name -> name.startsWith(prefix))
                .findFirst()
                .orElseThrow();
        disk.flip(file, disk.content(file).length / 2);
        return file;
    }

    /** Starts a steady stream of commands on each of the members. */
    Load load(Duration every, String... members) {
        return new Load(this, every, List.of(members));
    }

    /** Why the call was rejected; it must be. */
    RejectedException.Reason rejection(CompletableFuture<?> call) {
        Throwable failure = catchThrowable(() -> await(call));
        assertThat(failure).isInstanceOf(RejectedException.class);
        return ((RejectedException) failure).reason();
    }

    private String runningMember() {
        return cluster.members().stream()
                .filter(SimulatedMember::isRunning)
                .findFirst()
                .orElseThrow()
                .name();
    }
}
