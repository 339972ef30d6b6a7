package io.hedgerow.sim.scenario;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.scenario.Quirky.Quirks;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A cluster with one group of {@link Quirky} machines. No checker runs, since its replicas are meant to go wrong. */
final class QuirkyCluster {
    static final String GROUP = "g";

    final SimulatedCluster cluster;
    private final Map<String, Quirks> quirks = new HashMap<>();
    private final Consumer<Quirks> common;

    QuirkyCluster(Protocol protocol, String... atFirstLevel) {
        this(options(protocol), builder -> {}, each -> {}, atFirstLevel);
    }

    QuirkyCluster(
            GroupOptions options, Consumer<ClusterBuilder> settings, Consumer<Quirks> common, String... atFirstLevel) {
        this.common = common;
        ClusterBuilder builder =
                Script.builder().stateMachine("quirky", (member, group) -> new Quirky(quirks(member.name())));
        settings.accept(builder);
        cluster = builder.build();
        for (String member : atFirstLevel) member(member).newestLevel(Levels.FIRST);
        cluster.startAll();
        cluster.createGroup(GROUP, options);
    }

    static GroupOptions options(Protocol protocol) {
        return GroupOptions.of("quirky").withProtocol(protocol);
    }

    Quirks quirks(String member) {
        return quirks.computeIfAbsent(member, name -> {
            Quirks fresh = new Quirks();
            common.accept(fresh);
            return fresh;
        });
    }

    SimulatedMember member(String name) {
        return cluster.member(name);
    }

    Group group(String member) {
        return member(member).group(GROUP);
    }

    /** Gives the command's position. */
    long send(String member, byte[] command) {
        return cluster.await(group(member).submit(command)).position();
    }

    void send(String member, byte[] command, int times) {
        for (int sent = 0; sent < times; sent++) send(member, command);
    }

    void pass(int seconds) {
        cluster.runFor(ofSeconds(seconds));
    }

    GroupStatus status(String member) {
        return cluster.await(group(member).status());
    }

    long events(String name) {
        return cluster.events().getOrDefault(name, 0L);
    }

    void assertServing(long total, String... members) {
        for (String member : members) {
            assertThat(status(member).detail()).as(member).isEmpty();
            assertThat(Tally.valueOf(cluster.await(group(member).query(Quirky.PLAIN))))
                    .as(member)
                    .isEqualTo(total);
        }
    }

    void assertNotServing(String member, String... reasons) {
        assertThat(status(member).state()).as(member).isEqualTo(GroupStatus.State.HALTED);
        assertThat(status(member).detail()).contains(reasons);
        assertRejected(group(member).submit(Quirky.PLAIN), reasons);
        assertRejected(group(member).query(Quirky.PLAIN, Consistency.STALE), reasons);
    }

    void assertRejected(CompletableFuture<?> call, String... reasons) {
        assertThatThrownBy(() -> cluster.await(call))
                .isInstanceOf(RejectedException.class)
                .hasMessageContainingAll(reasons);
    }
}
