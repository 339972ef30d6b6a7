package io.hedgerow.sim.internal.run.setup;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The groups of a run: makes and deletes them, and keeps each running member's handles on them. */
public final class Groups {
    private record Handles(Node node, Map<String, Group> open, Set<String> opening) {}

    private final CheckedCluster checked;
    private final Layout layout;
    private final List<Protocol> protocols;
    private final Dice dice;
    private final Map<String, GroupOptions> live = new LinkedHashMap<>();
    private final Map<String, GroupOptions> withMajorities = new HashMap<>();
    private final Map<String, Handles> handles = new HashMap<>();
    private int made;

    public Groups(CheckedCluster checked, Layout layout, List<Protocol> protocols) {
        this.checked = checked;
        this.layout = layout;
        this.protocols = layout.usable(protocols);
        dice = new Dice(checked.cluster().random("groups"));
    }

    /** Those that should exist, oldest first. Whoever first wants a handle on one creates it. */
    public List<String> names() {
        return List.copyOf(live.keySet());
    }

    public GroupOptions options(String name) {
        return Objects.requireNonNull(live.get(name));
    }

    public boolean isPlaced(String name) {
        return options(name).replicas() > 0;
    }

    public boolean hasMaster(String name) {
        return !options(name).masterLease().isZero();
    }

    /** Whether the member is the master of any group at this instant. */
    public boolean isMaster(SimulatedMember member) {
        return names().stream()
                .filter(this::hasMaster)
                .flatMap(name -> handle(member, name).stream())
                .anyMatch(group -> group.master().isMine());
    }

    /** The cheapest kind of read that must see all that has completed. */
    public Consistency fresh(String name) {
        return options(name).leaseReads() ? Consistency.LEASE : Consistency.LINEARIZABLE;
    }

    public void add(Duration latency) {
        GroupOptions plain = GroupOptions.of(CheckedCluster.LEDGER).withProtocol(dice.pick(protocols));
        Duration lease = dice.millis(400, 2_000).plus(latency.multipliedBy(40));
        if (dice.percent(25)) plain = dice.percent(50) ? plain.withMaster(lease) : plain.withLeaseReads(lease);
        GroupOptions options = withFeature(plain);
        String name = "g" + ++made;
        if (options.commitQuorum() > 0 && options.replicas() == 0) withMajorities.put(name, plain);
        live.put(name, options);
        if (options.replicas() > 0) checked.expectMoves(name);
        checked.cluster().note(name, describe(options));
    }

    private static String describe(GroupOptions options) {
        return "is " + options.protocol() + ", lease " + options.masterLease() + ", lease reads " + options.leaseReads()
                + ", replicas " + options.replicas() + ", home '" + options.home() + "', commit quorum "
                + options.commitQuorum();
    }

    /** The first group has the run's feature, and most others do. */
    private GroupOptions withFeature(GroupOptions plain) {
        if (layout.kind() == Layout.Kind.PLAIN || (made > 0 && dice.percent(25))) return plain;
        GroupOptions options = layout.replicas() > 0 ? plain.withReplicas(layout.replicas()) : plain;
        if (!layout.homes().isEmpty() && dice.percent(70)) options = options.withHome(dice.pick(layout.homes()));
        if (layout.commitQuorum() == 0) return options;
        List<Protocol> able =
                protocols.stream().filter(Layout.WITH_COMMIT_QUORUM::contains).toList();
        return options.withProtocol(dice.pick(able)).withCommitQuorum(layout.commitQuorum());
    }

    /** Stops using a group. */
    public void retire(String name) {
        live.remove(name);
        checked.retire(name);
    }

    /** The member's handle, if it is running and has opened the group; if it has not, it begins to. */
    public Optional<Group> handle(SimulatedMember member, String name) {
        if (!member.isRunning()) return Optional.empty();
        Handles known = handles.get(member.name());
        if (known == null || known.node != member.node()) {
            known = new Handles(member.node(), new HashMap<>(), new HashSet<>());
            handles.put(member.name(), known);
        }
        Group group = known.open.get(name);
        if (group == null && known.opening.add(name)) open(member, name, known);
        return Optional.ofNullable(group);
    }

    /** Once a group has applied a command it must be found, so from then on it is only opened. */
    private void open(SimulatedMember member, String name, Handles known) {
        boolean exists = checked.history(name).lastPosition() > 0;
        boolean hasMaster = hasMaster(name);
        CompletableFuture<Group> call = exists ? known.node.group(name) : known.node.createGroup(name, options(name));
        checked.watch(member, "opening of " + name, call).whenComplete((group, failure) -> {
            known.opening.remove(name);
            if (failure != null && String.valueOf(failure.getMessage()).contains("is more than a majority of its"))
                doWithoutCommitQuorum(name);
            if (failure != null || !member.isRunning() || member.node() != known.node) return;
            if (!live.containsKey(name)) return; // a slow creation may have made a namesake of the deleted group
            known.open.put(name, group);
            if (hasMaster) checked.watchMaster(member, group);
            if (checked.mustSee(member, name, Consistency.STALE) > 0) checked.query(member, group, Consistency.STALE);
        });
    }

    /** The voters shrank before the group was made, so its commit quorum is rightly refused, and would be for ever. */
    private void doWithoutCommitQuorum(String name) {
        GroupOptions plain = withMajorities.remove(name);
        if (plain != null) live.replace(name, plain);
    }
}
