package io.hedgerow.internal.cluster;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.directory.Directory;
import io.hedgerow.internal.directory.Directory.Op;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.group.GroupHandle;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.group.Replica;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.link.PeerGauges;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.shared.Calls;
import io.hedgerow.internal.shared.Calls.Call;
import io.hedgerow.internal.shared.Listeners;
import io.hedgerow.internal.wire.Encoder;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Users' calls that read or change the directory: on groups, and on members. Any thread may make one. Each then runs on
 * the loop, and first waits for the node to be ready.
 */
public final class DirectoryCalls implements Cluster {
    /** Where this node stands in its cluster. */
    public interface NodeStatus {
        boolean isReady();

        boolean wasRemoved();
    }

    private final NodeStatus node;
    private final Set<String> machines;
    private final Calls calls;
    private final LongSupplier clock;
    private final DirectoryView directory;
    private final HostedGroups groups;
    private final PeerGauges gauges;
    private final LevelRaiser raiser;
    private final Mesh mesh;
    private final Listeners<List<Member>> listeners;

    /** {@code machines} are the names under which this node has registered state machines. */
    public DirectoryCalls(
            NodeStatus node,
            Set<String> machines,
            Calls calls,
            LongSupplier clock,
            Executor callbacks,
            DirectoryView directory,
            HostedGroups groups,
            PeerGauges gauges,
            LevelRaiser raiser,
            Mesh mesh) {
        this.node = node;
        this.machines = machines;
        this.calls = calls;
        this.clock = clock;
        this.directory = directory;
        this.groups = groups;
        this.gauges = gauges;
        this.raiser = raiser;
        this.mesh = mesh;
        listeners = new Listeners<>(callbacks, this::members);
        directory.onSeatsChanged(listeners::changed);
    }

    public CompletableFuture<Group> createGroup(String name, GroupOptions options) {
        Names.checkGroup(name);
        for (String machine : options.machines()) {
            if (!machines.contains(machine)) {
                throw new IllegalArgumentException(
                        "no state machine is registered as '" + machine + "', only " + machines);
            }
        }

        return call("creating group '" + name + "'", call -> {
            if (groups.byName(name) != null) {
                call.succeed(openLike(name, options));
                return;
            }
            Encoder command = Op.CREATE_GROUP.begin().string(name);
            Definition.writeOptions(options, command);
            change(call, command, id -> call.succeed(openLike(name, options)));
        });
    }

    public CompletableFuture<Group> group(String name) {
        return call("opening group '" + name + "'", call -> {
            if (groups.byName(name) != null) call.succeed(new GroupHandle(existing(name)));
            else afterBarrier(call, () -> call.succeed(new GroupHandle(existing(name))));
        });
    }

    public CompletableFuture<List<LocalGroup>> groupsAt(Consistency consistency) {
        Consistency wanted = consistency == Consistency.STALE ? consistency : Consistency.LINEARIZABLE;
        return call(
                "listing the groups",
                call -> call.after(groups.directory().barrier(wanted), position -> call.succeed(groups.usersGroups())));
    }

    public CompletableFuture<Void> deleteGroup(String name) {
        return call(
                "deleting group '" + name + "'",
                call -> changeGroup(call, Op.DELETE_GROUP.begin().string(name)));
    }

    public CompletableFuture<Void> skipCommand(String name, long position) {
        return call("skipping a command of group '" + name + "'", call -> {
            LocalGroup group = existing(name);
            Encoder skip =
                    Op.SKIP.begin().string(name).varint(group.definition().id()).varint(position);
            call.after(group.pollBeforeSkip(position), allowed -> changeGroup(call, skip));
        });
    }

    @Override
    public long id() {
        return directory.clusterId();
    }

    @Override
    public List<Member> members() {
        return directory.membership().seats().stream().map(this::describe).toList();
    }

    @Override
    public Runnable onChange(Consumer<List<Member>> listener) {
        return listeners.add(listener);
    }

    @Override
    public CompletableFuture<List<Member>> freshMembers() {
        return call("listing the members", call -> afterBarrier(call, () -> call.succeed(members())));
    }

    @Override
    public CompletableFuture<Member> add(String name, String address, Member.Role role) {
        return add("adding '" + name + "'", name, address, role, "");
    }

    @Override
    public CompletableFuture<Member> replace(String oldName, String newName, String newAddress) {
        Names.checkMember(oldName);
        return add("replacing '" + oldName + "'", newName, newAddress, Member.Role.VOTER, oldName);
    }

    @Override
    public CompletableFuture<Void> promote(String name) {
        return call(
                "promoting '" + name + "'",
                call -> change(call, Op.PROMOTE.begin().string(name), id -> {
                    long member = directory.membership().require(name).storageId();
                    awaitGroups(
                            call,
                            configuration -> configuration.voters().members().contains(member));
                }));
    }

    @Override
    public CompletableFuture<Void> remove(String name) {
        return call(
                "removing '" + name + "'",
                call -> afterBarrier(call, () -> {
                    Seat seat = directory.membership().require(name);
                    long now = clock.getAsLong();
                    call.when(
                            new Removal(mesh, directory.membership(), seat, now)::isSafe,
                            () -> change(
                                    call,
                                    Op.REMOVE.begin().string(name),
                                    id -> awaitGroups(
                                            call, configuration -> !configuration.includes(seat.storageId()))));
                }));
    }

    @Override
    public CompletableFuture<Void> updateAddress(String name, String address) {
        Names.checkAddress(address);
        return call(
                "moving '" + name + "'",
                call -> change(call, Op.MOVE.begin().string(name).string(address), id -> call.succeed(null)));
    }

    @Override
    public CompletableFuture<FormatLevel> formatLevel() {
        return call("reading the format level", call -> call.succeed(raiser.status()));
    }

    @Override
    public CompletableFuture<FormatLevel> raiseFormatLevel() {
        return call(
                "raising the format level",
                call -> afterBarrier(call, () -> {
                    int level = raiser.begin();
                    call.mayTakeEffect();
                    call.when(() -> directory.level() >= level, () -> call.succeed(raiser.status()));
                }));
    }

    private CompletableFuture<Member> add(String what, String name, String address, Member.Role role, String replaces) {
        if (!name.isEmpty()) Names.checkMember(name);
        Names.checkAddress(address);
        Encoder command = Membership.writeRole(role, Op.ADD.begin().string(name).string(address))
                .string(replaces);
        return call(
                what,
                call -> change(
                        call,
                        command,
                        id -> call.succeed(members().stream()
                                .filter(member -> member.id() == id)
                                .findFirst()
                                .orElse(new Member(id, name, address, role, false, false, Duration.ZERO)))));
    }

    private Member describe(Seat seat) {
        boolean self = seat.storageId() == mesh.self();
        boolean reachable = self || (seat.isTaken() && gauges.isReachable(seat.name()));
        Duration roundTrip = reachable && !self ? gauges.roundTrip(seat.name()) : Duration.ZERO;
        return new Member(seat.id(), seat.name(), seat.address(), seat.role(), seat.isTaken(), reachable, roundTrip);
    }

    private Group openLike(String name, GroupOptions options) {
        LocalGroup group = existing(name);
        List<String> existing = group.definition().options().machines();
        if (!existing.equals(options.machines())) {
            throw new RejectedException(
                    Reason.CONFLICT, "group '" + name + "' exists with the state machines " + existing);
        }
        return new GroupHandle(group);
    }

    private LocalGroup existing(String name) {
        LocalGroup group = groups.byName(name);
        if (group == null) throw new RejectedException(Reason.NOT_FOUND, "there is no group '" + name + "'");
        return group;
    }

    private void awaitGroups(Call<Void> call, Predicate<Configuration> reached) {
        long version = directory.membership().version();
        call.when(
                () -> node.wasRemoved()
                        || groups.replicas().stream()
                                .filter(replica -> !replica.isStopped())
                                .map(Replica::lastConfiguration)
                                .allMatch(each ->
                                        each.plan() >= version && !each.voters().isJoint() && reached.test(each)),
                () -> call.succeed(null));
    }

    private <T> CompletableFuture<T> call(String what, Consumer<Call<T>> body) {
        return calls.run(what, call -> call.when(node::isReady, () -> body.accept(call)));
    }

    private void afterBarrier(Call<?> call, Runnable then) {
        call.after(groups.directory().barrier(Consistency.LINEARIZABLE), position -> then.run());
    }

    /** Ends the call only once the group's shard has acted, so that the caller's next call meets the change. */
    private void changeGroup(Call<Void> call, Encoder command) {
        change(call, command, id -> call.after(groups.shardsInformed(), informed -> call.succeed(null)));
    }

    private void change(Call<?> call, Encoder command, LongConsumer then) {
        call.mayTakeEffect();
        call.after(groups.directory().submit(command.toByteArray()), result -> then.accept(Directory.outcome(result)));
    }
}
