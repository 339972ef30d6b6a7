package io.hedgerow.sim.internal.run;

import static java.time.Duration.ofSeconds;

import io.hedgerow.api.Group;
import io.hedgerow.api.Placement;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Layout;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Moves groups' homes, and holds placement to its promises. A group never has fewer voters than it should. After the
 * storm every group that has room gets all its replicas, on members that are left and in its home, no other member keeps
 * one, and the moving stops.
 */
final class Placements implements Activity {
    /** Longer than the placer's round and any wait for a silent member that the finale has not outlasted. */
    private static final Duration REST = ofSeconds(2);

    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final Roster roster;
    private final Groups groups;
    private final Consumer<String> count;
    private final Dice dice;
    private final List<String> homes;
    private List<Placement> lastSeen = List.of();
    private long lastMoveAt;
    private boolean stopped;

    Placements(CheckedCluster checked, Roster roster, Groups groups, Consumer<String> count) {
        this.checked = checked;
        this.roster = roster;
        this.groups = groups;
        this.count = count;
        cluster = checked.cluster();
        dice = new Dice(cluster.random("placements"));
        homes = roster.layout().homes();
        cluster.onEvent((member, event) -> {
            if (event.startsWith("placement.") || event.equals("replica.dropped")) lastMoveAt = cluster.nanoTime();
        });
    }

    @Override
    public void start() {
        cluster.schedule(dice.millis(50, 600), () -> {
            if (stopped) return;
            SimulatedMember member = dice.pick(roster.members());
            groups.handle(member, dice.pick(groups.names())).ifPresent(group -> {
                if (!homes.isEmpty() && dice.percent(25)) moveHome(member, group);
                else countVoters(group);
            });
            start();
        });
    }

    @Override
    public void stop() {
        stopped = true;
    }

    @Override
    public void conclude(Finale finale) {
        finale.demand("groups are not in place:", this::misplaced);
        finale.demand(
                "replicas are still moving:",
                () -> cluster.nanoTime() - lastMoveAt < REST.toNanos() ? lastSeen : misplaced());
        finale.demandProgress();
    }

    private void moveHome(SimulatedMember member, Group group) {
        String home = dice.percent(25) ? "" : dice.pick(homes);
        CompletableFuture<?> call = home.isEmpty() ? group.clearHome() : group.moveHome(home);
        checked.watch(member, "move of " + group.name() + " to '" + home + "'", call)
                .thenRun(() -> count.accept("admin.move_home"));
    }

    private void countVoters(Group group) {
        int least = groups.isPlaced(group.name()) ? groups.options(group.name()).replicas() : 0;
        int wanted = roster.layout().kind() == Layout.Kind.HOMES ? Layout.HOME_VOTERS : least;
        group.status().thenAccept(status -> {
            if (status.state().serves() && status.voters().size() < wanted) {
                String what = status.name() + " has only the voters " + status.voters();
                checked.report(new Violation(Violation.Promise.PLACEMENT, what));
            }
        });
    }

    /** Goes by what the last look showed, and begins the next. */
    private List<?> misplaced() {
        SimulatedMember member = dice.pick(roster.members());
        if (member.isRunning()) member.node().cluster().placements().thenAccept(seen -> lastSeen = seen);
        List<String> complaints = new ArrayList<>();
        for (String name : groups.names()) {
            Optional<Placement> placement =
                    lastSeen.stream().filter(each -> each.group().equals(name)).findAny();
            if (placement.isEmpty()) complaints.add(name + " is not listed");
            else if (!isInPlace(placement.get())) complaints.add(placement.get() + ", held by " + holdersOf(name));
        }
        return complaints;
    }

    private boolean isInPlace(Placement placement) {
        List<String> room = roster.holdersIn(placement.home()).stream()
                .filter(member -> placement.replicas() > 0 || !roster.isHost(member))
                .map(SimulatedMember::name)
                .toList();
        if (placement.replicas() == 0) {
            List<String> left =
                    roster.members().stream().map(SimulatedMember::name).toList();
            // Nothing replaces a lost member here, so the group waits for ever if that one was to get a vote.
            boolean waits = !left.containsAll(placement.joining());
            Set<String> voters =
                    placement.voters().stream().filter(left::contains).collect(Collectors.toSet());
            return (waits || placement.state() != Placement.State.MOVING) && voters.equals(Set.copyOf(room));
        }
        // With a member lost for good there may be nowhere to go, and then the group must say that it is short.
        if (room.size() < placement.replicas()) return placement.state() != Placement.State.SETTLED;
        return placement.state() == Placement.State.SETTLED
                && placement.voters().size() == placement.replicas()
                && room.containsAll(placement.voters())
                && Set.copyOf(placement.voters()).equals(holdersOf(placement.group()));
    }

    private Set<String> holdersOf(String group) {
        return roster.members().stream()
                .filter(member -> checked.heldLedger(member, group).isPresent())
                .map(SimulatedMember::name)
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
