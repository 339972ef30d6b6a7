package io.hedgerow.internal.cluster;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Placement;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.directory.Directory;
import io.hedgerow.internal.directory.Directory.Op;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.directory.Refusals;
import io.hedgerow.internal.group.GroupHandle;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.group.Replica;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.link.PeerGauges;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.shared.Calls;
import io.hedgerow.internal.shared.Calls.Call;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Users' calls that read or change the directory: on groups, and on members. Any thread may make one. Each then runs on
 * the loop, and first waits for the node to be ready.
 */
public final class DirectoryCalls extends ClusterView {
    /** Where this node stands in its cluster. */
    public interface NodeStatus {
        boolean isReady();

        boolean wasRemoved();
    }

    private final NodeStatus node;
    private final Set<String> machines;
    private final Map<String, String> protectedGroups;
    private final Calls calls;
    private final LongSupplier clock;
    private final DirectoryView directory;
    private final HostedGroups groups;
    private final PeerGauges gauges;
    private final LevelRaiser raiser;
    private final Mesh mesh;
    private final Placements placements;
    private Function<Definition, Group> handles = group -> new GroupHandle(replicaOf(group));

    public DirectoryCalls(
            NodeStatus node,
            NodeSettings settings,
            Calls calls,
            LongSupplier clock,
            Executor callbacks,
            DirectoryView directory,
            HostedGroups groups,
            PeerGauges gauges,
            LevelRaiser raiser,
            Mesh mesh,
            Placements placements) {
        super(directory, callbacks);
        this.node = node;
        machines = settings.machines().keySet();
        protectedGroups = settings.protectedGroups();
        this.calls = calls;
        this.clock = clock;
        this.directory = directory;
        this.groups = groups;
        this.gauges = gauges;
        this.raiser = raiser;
        this.mesh = mesh;
        this.placements = placements;
    }

    /** Sets what gives a user the handle on a group. It is called on the loop. */
    public void openWith(Function<Definition, Group> handles) {
        this.handles = handles;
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
            if (directory.group(name) != null) call.succeed(openLike(name, options));
            else if (protectedGroups.containsKey(name)) createProtected(call, name, options);
            else unlessRefused(call, () -> checkNew(name, options), () -> create(call, name, options));
        });
    }

    public CompletableFuture<Group> group(String name) {
        return call("opening group '" + name + "'", call -> {
            if (directory.group(name) != null) call.succeed(handles.apply(existing(name)));
            else afterBarrier(call, () -> call.succeed(handles.apply(existing(name))));
        });
    }

    /** All of the users' groups, oldest first, whether this member has a replica or not. */
    public CompletableFuture<List<Definition>> definitionsAt(Consistency consistency) {
        Consistency wanted = consistency == Consistency.STALE ? consistency : Consistency.LINEARIZABLE;
        return call(
                "listing the groups",
                call -> call.after(
                        groups.directory().barrier(wanted), position -> call.succeed(List.copyOf(directory.groups()))));
    }

    /** Gives a group another home, or none if the zone is empty. It completes when the group's votes are there. */
    public CompletableFuture<Void> moveHome(long id, String zone) {
        if (!zone.isEmpty()) Names.checkZone(zone);
        return call(
                "moving a group's home",
                call -> unlessRefused(call, () -> checkLevel("a home zone"), () -> {
                    Definition group = existing(id);
                    if (zone.isEmpty()
                            && !group.isPlaced()
                            && directory.membership().witness() != null) checkBearsWitness(group);
                    Encoder command =
                            Op.HOME.begin().string(group.name()).varint(id).string(zone);
                    change(call, command, done -> call.when(() -> hasArrived(id), () -> call.succeed(null)));
                }));
    }

    @Override
    public CompletableFuture<List<Placement>> placements() {
        return call("listing the placements", call -> call.succeed(placements.list()));
    }

    public CompletableFuture<Void> deleteGroup(String name) {
        return call("deleting group '" + name + "'", call -> {
            if (protectedGroups.containsKey(name)) {
                throw new RejectedException(
                        Reason.CONFLICT,
                        "group '" + name + "' cannot be deleted, because it holds " + protectedGroups.get(name));
            }
            changeGroup(call, Op.DELETE_GROUP.begin().string(name));
        });
    }

    public CompletableFuture<Void> skipCommand(String name, long position) {
        return call("skipping a command of group '" + name + "'", call -> {
            LocalGroup group = replicaOf(existing(name));
            Encoder skip =
                    Op.SKIP.begin().string(name).varint(group.definition().id()).varint(position);
            call.after(group.pollBeforeSkip(position), allowed -> changeGroup(call, skip));
        });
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
                call -> afterBarrier(call, () -> {
                    if (lacksSomeGroups()) {
                        throw new RejectedException(
                                Reason.CONFLICT,
                                "a host cannot see when '" + name + "' votes in every group; ask a voter");
                    }
                    change(call, Op.PROMOTE.begin().string(name), id -> {
                        long member = directory.membership().require(name).storageId();
                        awaitGroups(
                                call,
                                (plan, current) -> !plan.voters().contains(member)
                                        || current.voters().members().contains(member),
                                () -> true);
                    });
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
                                            call,
                                            (plan, current) -> !current.names(seat.storageId()),
                                            () -> isDrained(seat.storageId()) && isSeenToBeGone(seat))));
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

    @Override
    protected boolean isReachable(Seat seat) {
        return seat.isTaken() && placements.isUp(seat.storageId());
    }

    @Override
    protected Duration roundTripTo(Seat seat) {
        return seat.storageId() == mesh.self() ? Duration.ZERO : gauges.roundTrip(seat.name());
    }

    private CompletableFuture<Member> add(String what, String name, String address, Member.Role role, String replaces) {
        if (!name.isEmpty()) Names.checkMember(name);
        Names.checkAddress(address);
        Encoder command = Membership.writeRole(role, Op.ADD.begin().string(name).string(address))
                .string(replaces);
        return call(
                what,
                call -> unlessRefused(
                        call,
                        () -> checkRole(role),
                        () -> change(call, command, id -> {
                            Member unstarted = new Member(id, name, address, role, false, false, Duration.ZERO);
                            call.succeed(members().stream()
                                    .filter(member -> member.id() == id)
                                    .findFirst()
                                    .orElse(unstarted));
                        })));
    }

    private void create(Call<Group> call, String name, GroupOptions options) {
        if (directory.group(name) != null) {
            call.succeed(openLike(name, options));
            return;
        }
        Encoder command = Op.CREATE_GROUP.begin().string(name);
        Definition.writeOptions(options, command);
        if (options.replicas() != 0) {
            command.ids(directory.membership().seats().stream()
                    .filter(seat -> seat.holdsPlaced() && !placements.isUp(seat.storageId()))
                    .map(Seat::storageId)
                    .toList());
        }
        change(call, command, id -> call.succeed(openLike(name, options)));
    }

    /** The barrier comes first, since a member that lags may have heard neither of the group nor of its deletion. */
    private void createProtected(Call<Group> call, String name, GroupOptions options) {
        afterBarrier(call, () -> {
            // A directory that the previous release stored must open, whatever was deleted from it.
            if (directory.group(name) == null && groups.wasAnyDeleted() && directory.level() >= Levels.SECOND) {
                throw new RejectedException(
                        Reason.CONFLICT,
                        "group '" + name + "', which held " + protectedGroups.get(name) + ", has been deleted, and an"
                                + " empty one will not take its place; restore a backup, or found a new cluster");
            }
            checkNew(name, options);
            create(call, name, options);
        });
    }

    /** The check reads this member's view, which may lag. So it refuses a call only if it does again after a barrier. */
    private void unlessRefused(Call<?> call, Runnable check, Runnable then) {
        try {
            check.run();
        } catch (RejectedException perhapsStale) {
            afterBarrier(call, () -> {
                check.run();
                then.run();
            });
            return;
        }
        then.run();
    }

    private void checkNew(String name, GroupOptions options) {
        if (directory.group(name) != null) return;
        checkLevel(Definition.secondLevelFeature(options));
        Refusals.checkNewGroup(name, options, directory.membership());
    }

    private void checkRole(Member.Role role) {
        if (role == Member.Role.HOST) checkLevel("a host");
        if (role != Member.Role.WITNESS) return;
        checkLevel("a witness");
        directory.groups().stream().filter(Definition::followsAllVoters).forEach(this::checkBearsWitness);
    }

    /** The directory knows only a group's first protocol, and a replica knows the present one. */
    private void checkBearsWitness(Definition group) {
        LocalGroup local = groups.byId(group.id());
        Configuration current = local == null ? group.first() : local.replica().lastConfiguration();
        Refusals.checkBearsWitness(group.name(), group.options(), current.protocol());
    }

    /** A member of the previous release would halt at a command that it does not know. */
    private void checkLevel(String feature) {
        if (!feature.isEmpty() && directory.level() < Levels.SECOND)
            throw new RejectedException(Reason.CONFLICT, Levels.lacksSecond(feature));
    }

    private Group openLike(String name, GroupOptions options) {
        Definition group = existing(name);
        List<String> existing = group.options().machines();
        if (!existing.equals(options.machines())) {
            throw new RejectedException(
                    Reason.CONFLICT, "group '" + name + "' exists with the state machines " + existing);
        }
        return handles.apply(group);
    }

    private Definition existing(String name) {
        Definition group = directory.group(name);
        if (group == null) throw new RejectedException(Reason.NOT_FOUND, "there is no group '" + name + "'");
        return group;
    }

    private Definition existing(long id) {
        Definition group = directory.group(id);
        if (group == null) throw new RejectedException(Reason.STOPPED, "the group has been deleted");
        return group;
    }

    private LocalGroup replicaOf(Definition group) {
        LocalGroup local = groups.byId(group.id());
        if (local != null) return local;
        List<String> voters = directory.planOf(group).voters().stream()
                .map(mesh.peers()::nameOf)
                .toList();
        throw new RejectedException(
                Reason.CONFLICT, "this member has no replica of group '" + group.name() + "'; ask one of " + voters);
    }

    private boolean hasArrived(long id) {
        Definition group = directory.group(id);
        return group == null || placements.isInPlace(group);
    }

    /** Whether there are groups of whose members this one knows nothing, since it is a host and they are not placed. */
    private boolean lacksSomeGroups() {
        return directory.membership().isHost(mesh.self())
                && !directory.groups().stream().allMatch(Definition::isPlaced);
    }

    /**
     * A host must take the word of those that hold every group. If it answered sooner, an operator could wipe a member whose
     * vote a large group still needs.
     */
    private boolean isSeenToBeGone(Seat leaver) {
        return !leaver.isTaken()
                || leaver.role() == Member.Role.HOST
                || directory.membership().retired().containsKey(leaver.storageId())
                || !lacksSomeGroups();
    }

    private boolean isDrained(long member) {
        return directory.groups().stream()
                .noneMatch(group -> group.assignment().holds(member) && !placements.isStopped(group));
    }

    /** Waits for this member's replicas of groups that are not placed, except those whose home is down. */
    private void awaitGroups(Call<Void> call, BiPredicate<Plan, Configuration> reached, BooleanSupplier rest) {
        Membership membership = directory.membership();
        Predicate<Replica> hasFollowed = replica -> {
            boolean isDirectory = replica.group() == Definition.DIRECTORY;
            Definition group = directory.group(replica.group());
            if (replica.isStopped() || (group == null ? !isDirectory : group.isPlaced())) return true;
            Plan plan = group == null ? membership.directoryPlan() : membership.planOf(group);
            Configuration current = replica.lastConfiguration();
            return (current.plan() >= plan.version() && !current.voters().isJoint() && reached.test(plan, current))
                    || (group != null && !group.followsAllVoters() && placements.isStopped(group));
        };
        call.when(
                () -> node.wasRemoved() || (groups.replicas().stream().allMatch(hasFollowed) && rest.getAsBoolean()),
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
