package io.hedgerow.internal.cluster;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.StateMachine;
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
import io.hedgerow.internal.shard.Shards;
import io.hedgerow.internal.storage.GroupLog;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node's groups, kept in step with the directory. Users' groups open only once the directory has replayed what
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
    }

    private final Stored stored;
    private final Shards shards;
    private final NodeSettings settings;
    private final DirectoryView view;
    private final Executor loop;
    private final Map<Long, GroupLog> unopenedLogs;
    private final Map<Long, List<Long>> unopenedSnapshots;
    private final Map<Long, Definition> definitions = new LinkedHashMap<>();
    private final Map<Long, LocalGroup> groups = new LinkedHashMap<>();
    private final Map<String, LocalGroup> byName = new ConcurrentHashMap<>();

    private long nextGroupId;

    private long listedFor;
    private long knowsAllOlderThanDoubt;
    private long clearedDoubt;
    private boolean stopped;

    public HostedGroups(
            Stored stored,
            Shards shards,
            NodeSettings settings,
            DirectoryView view,
            Executor loop,
            Map<Long, GroupLog> logs,
            Map<Long, List<Long>> snapshots) {
        this.stored = stored;
        this.shards = shards;
        this.settings = settings;
        this.view = view;
        this.loop = loop;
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
            directoryGroup().replica().follow(view.membership().plan());
            definitions.values().forEach(this::openGroup);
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
        if (knowsAllOlderThanDoubt == doubt && clearedDoubt != doubt) {
            shards.ask(shard -> shard.isClearedOf(doubt), answers -> {
                if (!answers.contains(false)) clearedDoubt = doubt;
            });
        }
        return clearedDoubt == doubt;
    }

    /** Whether every group with records in the log has a replica to speak for them. */
    public boolean ownsWholeLog() {
        return view.isReplayed() && unopenedLogs.isEmpty();
    }

    /** Its futures complete after the changes before them have been posted to the loop. */
    Group directory() {
        return new GroupHandle(directoryGroup());
    }

    public @Nullable LocalGroup byId(long id) {
        return groups.get(id);
    }

    @Nullable
    LocalGroup byName(String name) {
        return byName.get(name);
    }

    /** Oldest first; for any thread. */
    public List<LocalGroup> usersGroups() {
        return byName.values().stream()
                .sorted(Comparator.comparingLong(group -> group.definition().id()))
                .toList();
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
        LocalGroup group = openGroup(definition, machines);
        Plan plan = view.membership().plan();
        shards.tell(definition.id(), shard -> group.replica().follow(plan));
        byName.put(definition.name(), group);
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
        Definition before = definitions.put(definition.id(), definition);
        nextGroupId = Math.max(nextGroupId, definition.id() + 1);
        if (!view.isReplayed()) return;
        LocalGroup group = groups.get(definition.id());
        if (group == null) openGroup(definition);
        else if (before == null || !before.skips().equals(definition.skips()))
            shards.tell(definition.id(), shard -> group.redefine(definition));
    }

    private void delete(long id) {
        definitions.remove(id);
        LocalGroup group = groups.remove(id);
        if (group == null) return;
        LOG.info("Deleting {}", group.replica());
        byName.remove(group.definition().name(), group);
        shards.tell(id, shard -> shard.delete(id));
    }

    /** Lets go of what recovery found of groups that no longer exist. */
    private void dropDeleted() {
        unopenedLogs.entrySet().removeIf(entry -> {
            if (entry.getKey() < nextGroupId) entry.getValue().discard();
            return entry.getKey() < nextGroupId;
        });
        unopenedSnapshots.entrySet().removeIf(entry -> {
            if (entry.getKey() >= nextGroupId) return false;
            stored.deleteSnapshots(entry.getKey(), entry.getValue());
            return true;
        });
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
            onLoop(() -> {
                boolean replanned = next.version() != view.membership().version();
                view.learn(next);
                Plan plan = next.plan();
                if (view.isReplayed() && replanned) shards.tellAll(replica -> replica.follow(plan));
            });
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
            onLoop(() -> delete(group.id()));
        }

        @Override
        public void restored(List<Definition> all, long nextId) {
            onLoop(() -> {
                Set<Long> gone = new TreeSet<>(definitions.keySet());
                all.forEach(group -> gone.remove(group.id()));
                gone.forEach(HostedGroups.this::delete);
                all.forEach(HostedGroups.this::define);
                nextGroupId = nextId;
                if (view.isReplayed()) dropDeleted();
            });
        }
    }
}
