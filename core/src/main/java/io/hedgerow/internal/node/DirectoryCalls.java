package io.hedgerow.internal.node;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.group.Calls.Call;
import io.hedgerow.internal.group.Configuration;
import io.hedgerow.internal.group.Definition;
import io.hedgerow.internal.group.Listeners;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.group.Replica;
import io.hedgerow.internal.group.Services;
import io.hedgerow.internal.group.SkipPoll;
import io.hedgerow.internal.node.Directory.Op;
import io.hedgerow.internal.node.Membership.Seat;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.wire.Encoder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/** Users' calls that read or change the directory: on groups, and on members. Each first waits for the node to be ready. */
final class DirectoryCalls implements Cluster {
    private final NodeRuntime node;
    private final NodeSettings settings;
    private final Services services;
    private final Catalog catalog;
    private final PeerGauges gauges;
    private final LevelRaiser raiser;
    private final Mesh mesh;
    private final Listeners<List<Member>> listeners;

    DirectoryCalls(
            NodeRuntime node,
            NodeSettings settings,
            Services services,
            Catalog catalog,
            PeerGauges gauges,
            LevelRaiser raiser,
            Mesh mesh) {
        this.mesh = mesh;
        this.raiser = raiser;
        this.node = node;
        this.settings = settings;
        this.services = services;
        this.catalog = catalog;
        this.gauges = gauges;
        listeners = new Listeners<>(services.environment().callbacks(), this::members);
        catalog.onSeatsChanged(listeners::changed);
    }

    CompletableFuture<Group> createGroup(String name, GroupOptions options) {
        Names.checkGroup(name);
        for (String machine : options.machines()) {
            if (!settings.machines().containsKey(machine)) {
                throw new IllegalArgumentException("no state machine is registered as '" + machine + "', only "
                        + settings.machines().keySet());
            }
        }

        return call("creating group '" + name + "'", call -> {
            if (catalog.byName(name) != null) {
                call.succeed(openLike(name, options));
                return;
            }
            Encoder command = Op.CREATE_GROUP.begin().string(name);
            Definition.writeOptions(options, command);
            change(call, command, id -> call.succeed(openLike(name, options)));
        });
    }

    CompletableFuture<Group> group(String name) {
        return call("opening group '" + name + "'", call -> {
            if (catalog.byName(name) != null) call.succeed(existing(name).handle());
            else afterBarrier(call, () -> call.succeed(existing(name).handle()));
        });
    }

    CompletableFuture<List<LocalGroup>> groupsAt(Consistency consistency) {
        Consistency wanted = consistency == Consistency.STALE ? consistency : Consistency.LINEARIZABLE;
        return call(
                "listing the groups",
                call -> call.after(
                        catalog.directory().barrier(wanted), position -> call.succeed(catalog.usersGroups())));
    }

    CompletableFuture<Void> deleteGroup(String name) {
        return call(
                "deleting group '" + name + "'",
                call -> change(call, Op.DELETE_GROUP.begin().string(name), id -> call.succeed(null)));
    }

    CompletableFuture<Void> skipCommand(String name, long position) {
        return call("skipping a command of group '" + name + "'", call -> {
            LocalGroup group = existing(name);
            Encoder skip =
                    Op.SKIP.begin().string(name).varint(group.definition().id()).varint(position);
            SkipPoll.run(group, position, call, () -> change(call, skip, id -> call.succeed(null)));
        });
    }

    @Override
    public long id() {
        return node.clusterId();
    }

    @Override
    public List<Member> members() {
        return catalog.membership().seats().stream().map(this::describe).toList();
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
                    long member = catalog.membership().require(name).storageId();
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
                    Seat seat = catalog.membership().require(name);
                    long now = services.environment().loop().nanoTime();
                    call.when(
                            new Removal(mesh, catalog.membership(), seat, now)::isSafe,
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
                    call.when(() -> catalog.level() >= level, () -> call.succeed(raiser.status()));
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
        boolean self = seat.storageId() == services.peers().self();
        boolean reachable = self || (seat.isTaken() && gauges.isReachable(seat.name()));
        Duration roundTrip = reachable && !self ? gauges.roundTrip(seat.name()) : Duration.ZERO;
        return new Member(seat.id(), seat.name(), seat.address(), seat.role(), seat.isTaken(), reachable, roundTrip);
    }

    private Group openLike(String name, GroupOptions options) {
        LocalGroup group = existing(name);
        List<String> machines = group.definition().options().machines();
        if (!machines.equals(options.machines())) {
            throw new RejectedException(
                    Reason.CONFLICT, "group '" + name + "' exists with the state machines " + machines);
        }
        return group.handle();
    }

    private LocalGroup existing(String name) {
        LocalGroup group = catalog.byName(name);
        if (group == null) throw new RejectedException(Reason.NOT_FOUND, "there is no group '" + name + "'");
        return group;
    }

    private void awaitGroups(Call<Void> call, Predicate<Configuration> reached) {
        long version = catalog.membership().version();
        call.when(
                () -> node.wasRemoved()
                        || catalog.replicas().stream()
                                .filter(replica -> !replica.isStopped())
                                .map(Replica::configuration)
                                .allMatch(each ->
                                        each.plan() >= version && !each.voters().isJoint() && reached.test(each)),
                () -> call.succeed(null));
    }

    private <T> CompletableFuture<T> call(String what, Consumer<Call<T>> body) {
        return services.calls().run(what, call -> call.when(node::isReady, () -> body.accept(call)));
    }

    private void afterBarrier(Call<?> call, Runnable then) {
        call.after(catalog.directory().barrier(Consistency.LINEARIZABLE), position -> then.run());
    }

    private void change(Call<?> call, Encoder command, LongConsumer then) {
        call.mayTakeEffect();
        call.after(catalog.directory().submit(command.toByteArray()), result -> then.accept(Directory.outcome(result)));
    }
}
