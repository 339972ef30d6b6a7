package io.hedgerow.sim.scenario;

import static java.time.Duration.ofSeconds;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Placement;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedClient;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import java.util.List;
import java.util.function.Consumer;

/** A script whose group has three replicas among four voters, and the parts that the members play in it. */
final class PlacedScript {
    final Script script;
    final SimulatedCluster cluster;

    /** The member without a replica. */
    final String outsider;

    /** The member whose replica takes the outsider's calls. */
    final String target;

    /** The other two that have a replica. */
    final List<String> others;

    PlacedScript(GroupOptions options) {
        this(options, builder -> {}, checked -> {});
    }

    PlacedScript(GroupOptions options, Consumer<ClusterBuilder> settings, Consumer<CheckedCluster> beforeStart) {
        script = new Script(options.withReplicas(3), builder -> settings.accept(builder.members(4)), checked -> {
            checked.history(Script.GROUP).expectGaps();
            checked.cluster().serveClients();
            beforeStart.accept(checked);
        });
        cluster = script.cluster;
        List<String> holders = placement().voters();
        outsider = cluster.members().stream()
                .map(SimulatedMember::name)
                .filter(name -> !holders.contains(name))
                .findFirst()
                .orElseThrow();
        script.write(outsider);
        script.runFor(ofSeconds(1));
        target = script.status(outsider).member();
        others = holders.stream().filter(name -> !name.equals(target)).toList();
    }

    Placement placement() {
        return script.await(cluster.members().stream()
                        .filter(SimulatedMember::isRunning)
                        .findFirst()
                        .orElseThrow()
                        .node()
                        .cluster()
                        .placements())
                .get(0);
    }

    long lastPosition() {
        return script.checked.history(Script.GROUP).lastPosition();
    }

    /** A remote client that begins with the outsider. */
    SimulatedClient newClient() {
        return cluster.newClient("u", List.of(script.member(outsider)), ofSeconds(30));
    }
}
