package io.hedgerow.internal.cluster;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.directory.Absences;
import io.hedgerow.internal.directory.Directory;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.group.GroupHandle;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.group.Replica;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.identity.Roster;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.shard.Shard;
import io.hedgerow.internal.shard.Shards;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.storage.GroupLog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node's replicas, kept in step with the directory. Users' groups open only once the directory has replayed what
 * this member knew before it stopped; otherwise a group that was deleted could come back without its votes. It
 * belongs to the node's loop.
 */
public final class HostedGroups {
    private static final Logger LOG = LoggerFactory.getLogger(HostedGroups.class);

    /** What recovery found in the log and among the snapshots. */
    public interface Stored {
        /** The log of a group that has no records. */
        GroupLog blankLog(long group);

        /** Whether records were lost that could have been any group's. */
        boolean hasUnknownLoss();

        /** Notes that the groups from this id on were created after those records were lost. */
        void noteYoungerFrom(long group);

        /** Deletes the snapshots of these slots, and all of the group's folders. */
        void deleteSnapshots(long group, List<Long> slots);

        /** Deletes whatever files of the group there are once the writes already queued are over, and calls back. */
        void deleteFiles(long group, Runnable then);
    }

    /** Told on the node's loop of what happens to users' groups, once the directory has been replayed. */
    public interface Watcher {
        /** The group is new to this node, or has another plan, home or skip. */
        default void changed(Definition group) {}

        default void deleted(Definition group) {}
    }

    private final Stored stored;
    private final Shards shards;
    private final NodeSettings settings;
    private final DirectoryView view;
    private final Executor loop;
    private final Map<Long, GroupLog> unopenedLogs;
    private final Map<Long, List<Long>> unopenedSnapshots;
    private final Map<Long, LocalGroup> groups = new ConcurrentSkipListMap<>();
    private final Map<Long, GroupLog> placedLogs = new HashMap<>();
    private final List<Watcher> watchers = new ArrayList<>();
    private final long self;
    private final Disposal disposal;

    private long nextGroupId;

    private long listedFor;
    private long knowsAllOlderThanDoubt;
    private long clearedDoubt;
    private List<Long> keepingDoubt = List.of();
    private boolean stopped;
    private boolean askedIfCurrent;
    private boolean viewIsCurrent;

    public HostedGroups(
            Stored stored,
            Shards shards,
            NodeSettings settings,
            DirectoryView view,
            long self,
            Executor loop,
            Meters meters,
            Map<Long, GroupLog> logs,
            Map<Long, List<Long>> snapshots) {
        this.stored = stored;
        this.shards = shards;
        this.settings = settings;
        this.view = view;
        this.self = self;
        this.loop = loop;
        disposal = new Disposal(shards, stored::deleteFiles, meters, id -> onLoop(() -> dropped(id)));
        unopenedLogs = logs;
        unopenedSnapshots = snapshots;
    }

    /** Starts the directory, and calls back once users' groups are open. */
    public void start(Roster roster, Map<Long, List<Long>> plantedSnapshots, Runnable onOpen) {
        unopenedSnapshots.putAll(plantedSnapshots);
        view.begin(roster);
        // If the directory has readmitted this member since it lost records, the replay names every group that existed
        // at the loss. Any group that it learns of later is younger, so this member has no forgotten votes there.
        GroupLog directoryLog = unopenedLogs.get(Definition.DIRECTORY);
        boolean readmitted = directoryLog != null && !directoryLog.awaitsReadmission();
        openGroup(
                Directory.definition(roster),
                List.of(() -> new Directory(roster, settings.newestLevel(), new ToLoop())));
        afterBarrier(Consistency.STALE, () -> {
            view.markReplayed();
            directoryGroup().replica().follow(view.membership().directoryPlan());
            view.groups().forEach(this::follow);
            dropDeleted();
            onOpen.run();
            if (readmitted) noteYoungerThanLoss();
            else if (stored.hasUnknownLoss()) afterBarrier(Consistency.LINEARIZABLE, this::noteYoungerThanLoss);
        });
    }

    /**
     * Whether every group in which this member can have voted has dealt with a doubt. It may have voted in groups that
     * its directory has never heard of, so that must first be seen to be current.
     */
    public boolean isClearedOf(long doubt) {
        if (!directoryGroup().replica().isCleared()) return false;
        if (listedFor != doubt) {
            listedFor = doubt;
            afterBarrier(Consistency.LINEARIZABLE, () -> knowsAllOlderThanDoubt = doubt);
        }
        // A group that is being dropped may be opened again afterwards, and must then still find the doubt.
        if (knowsAllOlderThanDoubt == doubt && clearedDoubt != doubt && disposal.isIdle()) {
            shards.ask(
                    HostedGroups::uncleared,
                    ids -> keepingDoubt = ids.stream().flatMap(List::stream).toList());
            shards.ask(shard -> shard.isClearedOf(doubt), answers -> {
                if (!answers.contains(false)) clearedDoubt = doubt;
            });
        }
        if (clearedDoubt == doubt) keepingDoubt = List.of();
        return clearedDoubt == doubt;
    }

    /** The groups that have yet to readmit this member, which is doubted in all others too until they have. */
    List<String> keepingDoubt() {
        return keepingDoubt.stream()
                .map(view::group)
                .filter(Objects::nonNull)
                .map(Definition::name)
                .toList();
    }

    private static List<Long> uncleared(Shard shard) {
        return shard.replicas().stream()
                .filter(replica -> !replica.isCleared())
                .map(Replica::group)
                .toList();
    }

    /** Whether every group with records in the log has a replica to speak for them. */
    public boolean ownsWholeLog() {
        return view.isReplayed() && unopenedLogs.isEmpty();
    }

    /** Its futures complete after the changes before them have been posted to the loop. */
    Group directory() {
        return new GroupHandle(directoryGroup());
    }

    public void watch(Watcher watcher) {
        watchers.add(watcher);
    }

    /** This member's replica of a group, if it has one; for any thread. */
    public @Nullable LocalGroup byId(long id) {
        return groups.get(id);
    }

    /** Those of which this member has a replica, oldest first; for any thread. */
    public List<LocalGroup> usersGroups() {
        return groups.values().stream()
                .filter(group -> group.definition().id() != Definition.DIRECTORY)
                .toList();
    }

    /** Whether this member is done with every replica that has moved away. */
    public boolean hasNothingToDrop() {
        return disposal.isIdle() && placedLogs.keySet().stream().noneMatch(this::isSurplus);
    }

    /** Puts a question to every shard about its replicas. */
    <T> void askShards(Function<Shard, T> question, Consumer<List<T>> then) {
        shards.ask(question, then);
    }

    /** Most belong to other loops, so only what they offer to any thread may be used. */
    public List<Replica> replicas() {
        return groups.values().stream().map(LocalGroup::replica).toList();
    }

    /** Completes once every shard has acted on the directory's changes so far. */
    CompletableFuture<Boolean> shardsInformed() {
        CompletableFuture<Boolean> informed = new CompletableFuture<>();
        shards.ask(shard -> true, answers -> informed.complete(true));
        return informed;
    }

    /** Stops following the directory. */
    public void stop() {
        stopped = true;
    }

    private LocalGroup directoryGroup() {
        return Objects.requireNonNull(groups.get(Definition.DIRECTORY));
    }

    private void noteYoungerThanLoss() {
        stored.noteYoungerFrom(Math.max(nextGroupId, Definition.DIRECTORY + 1));
    }

    private void afterBarrier(Consistency consistency, Runnable then) {
        directory()
                .barrier(consistency)
                .whenComplete((position, failure) -> onLoop(() -> {
                    if (failure == null) then.run();
                    else if (!directoryGroup().replica().isStopped()) afterBarrier(consistency, then);
                }));
    }

    private void openGroup(Definition definition) {
        List<Supplier<StateMachine>> machines = new ArrayList<>();
        for (String machine : definition.options().machines())
            machines.add(() -> makeMachine(machine, definition.name()));
        tellPlan(openGroup(definition, machines), definition);
    }

    private LocalGroup openGroup(Definition definition, List<Supplier<StateMachine>> machines) {
        long id = definition.id();
        // A second replica would start from a blank log, and vote again where the first has voted.
        if (groups.containsKey(id)) throw new InvariantViolation("a group would be opened twice", id);
        GroupLog log = unopenedLogs.remove(id);
        if (log == null) log = stored.blankLog(id);
        List<Long> snapshots = Objects.requireNonNullElse(unopenedSnapshots.remove(id), List.of());
        LocalGroup group = shards.open(definition, log, snapshots, machines);
        groups.put(id, group);
        if (definition.isPlaced()) placedLogs.put(id, log);
        return group;
    }

    private StateMachine makeMachine(String machine, String group) {
        Function<String, StateMachine> registered = settings.machines().get(machine);
        if (registered == null)
            throw new IllegalStateException(
                    "this node has no state machine '" + machine + "'; register it and restart");
        return registered.apply(group);
    }

    private void define(Definition definition) {
        view.learn(definition);
        nextGroupId = Math.max(nextGroupId, definition.id() + 1);
        if (view.isReplayed()) follow(definition);
    }

    private void follow(Definition definition) {
        long id = definition.id();
        LocalGroup group = groups.get(id);
        if (!view.holds(definition, self)) {
            if (definition.isPlaced()) dropIfPresent(id);
        } else if (group != null) {
            shards.tell(id, shard -> group.redefine(definition));
            tellPlan(group, definition);
        } else if (!disposal.isDropping(id)) {
            openGroup(definition);
        }
        for (Watcher watcher : watchers) watcher.changed(definition);
    }

    private void tellPlan(LocalGroup group, Definition definition) {
        Plan plan = view.planOf(definition);
        shards.tell(definition.id(), shard -> group.replica().follow(plan));
    }

    private void learn(Membership next) {
        Membership before = view.membership();
        view.learn(next);
        if (!view.isReplayed()) return;
        if (next.version() != before.version()) directoryGroup().replica().follow(next.directoryPlan());
        // This member's own seating or promotion changes that plan too, and gives it all the groups that follow it.
        if (next.plan().version() == before.plan().version()) return;
        for (Definition definition : view.groups()) {
            if (!definition.isPlaced()) follow(definition);
        }
    }

    /**
     * A member that has lost records of the directory goes through old plans again. Its replica may be one that a later plan
     * gave it, with votes that still count. So it drops nothing until its view has once been current.
     */
    private void dropIfPresent(long id) {
        if (!groups.containsKey(id) && !unopenedLogs.containsKey(id) && !unopenedSnapshots.containsKey(id)) return;
        if (viewIsCurrent || !stored.hasUnknownLoss()) {
            unopenedSnapshots.remove(id);
            LocalGroup group = groups.remove(id);
            disposal.drop(id, group, group != null ? placedLogs.remove(id) : unopenedLogs.remove(id));
        } else if (!askedIfCurrent) {
            askedIfCurrent = true;
            afterBarrier(Consistency.LINEARIZABLE, () -> {
                viewIsCurrent = true;
                for (Definition definition : view.groups()) {
                    if (isSurplus(definition.id())) dropIfPresent(definition.id());
                }
            });
        }
    }

    private boolean isSurplus(long id) {
        Definition definition = view.group(id);
        return definition != null && definition.isPlaced() && !view.holds(definition, self);
    }

    /** A later plan may have given the group back meanwhile. */
    private void dropped(long id) {
        disposal.finished(id);
        Definition definition = view.group(id);
        if (definition != null) follow(definition);
    }

    private void delete(Definition definition) {
        long id = definition.id();
        view.forget(definition);
        placedLogs.remove(id);
        LocalGroup group = groups.remove(id);
        if (group != null) {
            LOG.info("Deleting {}", group.replica());
            shards.tell(id, shard -> shard.delete(id));
        }
        if (!view.isReplayed()) return;
        dropDeleted();
        for (Watcher watcher : watchers) watcher.deleted(definition);
    }

    /** Lets go of what recovery found of groups that no longer exist. */
    private void dropDeleted() {
        unopenedLogs.entrySet().removeIf(entry -> {
            if (wasDeleted(entry.getKey())) entry.getValue().discard();
            return wasDeleted(entry.getKey());
        });
        unopenedSnapshots.entrySet().removeIf(entry -> {
            if (!wasDeleted(entry.getKey())) return false;
            stored.deleteSnapshots(entry.getKey(), entry.getValue());
            return true;
        });
    }

    /** Ids are given out in order, so a deletion leaves fewer groups than there have been ids. */
    boolean wasAnyDeleted() {
        return view.groups().size() < nextGroupId - (Definition.DIRECTORY + 1);
    }

    private boolean wasDeleted(long id) {
        return id < nextGroupId && view.group(id) == null;
    }

    private void onLoop(Runnable change) {
        loop.execute(() -> {
            if (!stopped) change.run();
        });
    }

    /** Carries the directory's changes from its apply thread to the loop. */
    private final class ToLoop implements Directory.Listener {
        @Override
        public void membership(Membership next) {
            onLoop(() -> learn(next));
        }

        @Override
        public void absences(Absences next) {
            onLoop(() -> view.learn(next));
        }

        @Override
        public void level(int next) {
            onLoop(() -> {
                boolean raised = next > view.level();
                view.learnLevel(next);
                if (raised) shards.tellAll(Replica::levelRaised);
            });
        }

        @Override
        public void defined(Definition group) {
            onLoop(() -> define(group));
        }

        @Override
        public void deleted(Definition group) {
            onLoop(() -> delete(group));
        }

        @Override
        public void restored(Membership members, List<Definition> all, long nextId) {
            onLoop(() -> {
                Set<Long> kept = all.stream().map(Definition::id).collect(Collectors.toSet());
                for (Definition known : view.groups()) {
                    if (!kept.contains(known.id())) delete(known);
                }
                // The groups before the members, whose change would have replicas follow what is known of their groups.
                all.forEach(view::learn);
                learn(members);
                all.forEach(HostedGroups.this::define);
                nextGroupId = nextId;
                if (view.isReplayed()) dropDeleted();
            });
        }
    }
}
