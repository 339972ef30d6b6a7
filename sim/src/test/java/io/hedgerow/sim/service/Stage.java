package io.hedgerow.sim.service;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A cluster with one group of {@link Puppet}s. */
final class Stage {
    static final String GROUP = "puppets";

    /** The version that a member has from its next start; 1 unless set. */
    final Map<String, Integer> versions = new HashMap<>();

    final SimulatedCluster cluster;
    String lastClient;

    Stage() {
        this(builder -> {});
    }

    /** No member is started yet. */
    Stage(Consumer<ClusterBuilder> settings) {
        this(GroupOptions.of(GROUP), settings);
    }

    Stage(GroupOptions options, Consumer<ClusterBuilder> settings) {
        ClusterBuilder builder = SimulatedCluster.withSeed(Long.getLong("sim.seed", 1))
                .stateMachine(GROUP, (member, group) -> new Puppet(versions.getOrDefault(member.name(), 1)))
                .group(GROUP, options);
        if (Boolean.getBoolean("sim.trace")) builder.trace(System.err::println);
        settings.accept(builder);
        cluster = builder.build().serveClients();
    }

    /** Keeps so little log that a member which misses {@link #outrunTheLog} needs a snapshot. */
    static void shortLog(ClusterBuilder builder) {
        builder.segmentBytes(4096).retention(20, ofHours(1), 1 << 30);
    }

    Stage start() {
        cluster.startAll().members().forEach(member -> member.group(GROUP));
        return this;
    }

    void outrunTheLog(String member) {
        for (int i = 0; i < 300; i++) order(member, "time");
        cluster.runFor(ofSeconds(15));
    }

    SimulatedMember member(String name) {
        return cluster.member(name);
    }

    Group group(String member) {
        return member(member).group(GROUP);
    }

    /** A remote client's handle. It is told of one member, and finds the others. */
    Group remote(String member) {
        lastClient = "client-" + cluster.nanoTime();
        return await(cluster.newClient(lastClient, List.of(member(member)), ofSeconds(10))
                .client()
                .group(GROUP));
    }

    Puppet puppet(String member) {
        return member(member).stateMachine(GROUP, Puppet.class);
    }

    <T> T await(CompletableFuture<T> future) {
        return cluster.await(future);
    }

    String order(String member, String command) {
        return Puppet.text(await(group(member).submit(Puppet.bytes(command))).reply());
    }

    String notes(String member) {
        return Puppet.text(await(group(member).query(new byte[0])).reply());
    }

    GroupStatus status(String member) {
        return await(group(member).status());
    }

    String haltedBecause(String member) {
        cluster.runFor(ofSeconds(2));
        assertThat(status(member).state()).isEqualTo(GroupStatus.State.HALTED);
        return status(member).detail();
    }

    void assertRejected(CompletableFuture<?> call, Reason reason, String words) {
        assertThatThrownBy(() -> await(call))
                .isInstanceOfSatisfying(
                        RejectedException.class,
                        refusal -> assertThat(refusal.reason()).isEqualTo(reason))
                .hasMessageContaining(words);
    }
}
