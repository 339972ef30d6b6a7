package io.hedgerow.sim.internal.run;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedClient;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Link;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Roster;
import io.hedgerow.sim.internal.run.setup.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Users in other processes. Their connections break while commands are under way, so they send them again, often
 * through another member, and only their sessions keep those commands from applying twice or out of order.
 */
final class RemoteUsers implements Activity {
    private static final int MAX_CLIENTS = 3;

    /** A client, the members that it was told of, and the groups that it has opened or is opening. */
    private record User(
            SimulatedClient remote, List<SimulatedMember> told, Map<String, CompletableFuture<Group>> handles) {
        @Override
        public String toString() {
            return remote.name();
        }
    }

    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final Roster roster;
    private final Groups groups;
    private final Settings settings;
    private final Consumer<String> count;
    private final Dice dice;
    private final int troublePercent;
    private final List<User> users = new ArrayList<>();
    private int made;
    private boolean stopped;

    RemoteUsers(CheckedCluster checked, Roster roster, Groups groups, Settings settings, Consumer<String> count) {
        this.checked = checked;
        this.roster = roster;
        this.groups = groups;
        this.settings = settings;
        this.count = count;
        cluster = checked.cluster().serveClients();
        dice = new Dice(cluster.random("remote users"));
        troublePercent = dice.between(5, 50);
    }

    @Override
    public void start() {
        for (int left = dice.between(1, MAX_CLIENTS); left > 0; left--) users.add(newUser());
        burst();
    }

    @Override
    public void stop() {
        stopped = true;
    }

    /** A client that was told of a member that is left must find its way to a write and a read, in the same session. */
    @Override
    public void conclude(Finale finale) {
        List<Retried> probes = new ArrayList<>();
        for (User user : users) {
            if (user.told.stream().noneMatch(roster.members()::contains)) continue;
            String name = dice.pick(groups.names());
            probes.add(new Retried(
                    name + " for " + user, () -> open(user, name).thenCompose(group -> probe(user, group))));
        }
        finale.demandSuccess("no service in", probes);
    }

    private CompletableFuture<Result> probe(User user, Group group) {
        return checked.submit(user.remote, group, 0)
                .thenCompose(written -> checked.query(user.remote, group, Consistency.LINEARIZABLE));
    }

    private User newUser() {
        List<SimulatedMember> members = roster.members();
        List<SimulatedMember> told = dice.some(dice.between(1, members.size()), members);
        return new User(cluster.newClient("u" + ++made, told, dice.millis(500, 10_000)), told, new HashMap<>());
    }

    private void burst() {
        if (stopped) return;
        User user = dice.pick(users);
        String name = dice.pick(groups.names());
        // A client never creates a group, so it waits for one that members have written to.
        if (checked.history(name).lastPosition() > 0) {
            CompletableFuture<Group> handle = open(user, name);
            if (handle.isDone() && !handle.isCompletedExceptionally()) use(user, handle.join());
        }
        cluster.schedule(dice.millis(10, 400), this::burst);
    }

    private CompletableFuture<Group> open(User user, String name) {
        user.handles.values().removeIf(CompletableFuture::isCompletedExceptionally);
        return user.handles.computeIfAbsent(name, absent -> checked.open(user.remote, name));
    }

    private void use(User user, Group group) {
        for (int calls = dice.between(1, 8); calls > 0; calls--) {
            if (dice.percent(80)) checked.submit(user.remote, group, dice.between(4, 40));
            else checked.query(user.remote, group, consistency(group));
        }
        if (dice.percent(10)) checked.watch(user.remote, "rare call", rareCall(user, group));
        if (!dice.percent(troublePercent)) return;
        long spanMicros = 1_000 + 8 * settings.latency().toNanos() / 1000;
        cluster.schedule(dice.micros(spanMicros / 20, spanMicros), () -> trouble(user));
    }

    private CompletableFuture<?> rareCall(User user, Group group) {
        Cluster admin = user.remote.client().cluster();
        return switch (dice.between(0, 4)) {
            case 0 -> group.snapshot();
            case 1 -> group.status();
            case 2 -> group.transferLeadership(dice.pick(roster.voters()).name());
            case 3 -> admin.formatLevel();
            default -> admin.freshMembers();
        };
    }

    private Consistency consistency(Group group) {
        if (dice.percent(70)) return Consistency.LINEARIZABLE;
        return Consistency.atLeast(checked.history(group.name()).completedPosition());
    }

    private void trouble(User user) {
        if (stopped || !users.contains(user)) return;
        int kind = dice.between(0, 9);
        if (kind == 0) {
            count.accept("fault.client_crash");
            user.remote.crash();
            users.set(users.indexOf(user), newUser());
        } else if (kind == 1) {
            // It closes itself, and its open calls must end with what is true of them.
            count.accept("fault.client_error");
            user.remote.throwError((int) dice.scale(1, 20));
            users.set(users.indexOf(user), newUser());
        } else if (kind < 4) {
            count.accept("fault.client_partition");
            block(user, dice.percent(50));
        } else {
            count.accept("fault.client_reset");
            cluster.note(user.remote.name(), "has its connections reset");
            links(user, true).forEach(Link::resetConnections);
        }
    }

    /** Requests that are held back arrive after their retries; replies that are leave the client in doubt. */
    private void block(User user, boolean outward) {
        List<Link> all = links(user, outward);
        List<Link> blocked = dice.some(dice.between(1, all.size()), all);
        Duration spell = dice.millis(100, 5_000);
        cluster.note(user.remote.name(), "has " + (outward ? "requests" : "replies") + " held back for " + spell);
        blocked.forEach(Link::block);
        cluster.schedule(spell, () -> blocked.forEach(Link::unblock));
    }

    private List<Link> links(User user, boolean outward) {
        String client = user.remote.name();
        return roster.members().stream()
                .map(member -> outward ? cluster.link(client, member.name()) : cluster.link(member.name(), client))
                .toList();
    }
}
