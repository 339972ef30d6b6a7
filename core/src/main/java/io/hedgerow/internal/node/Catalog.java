package io.hedgerow.internal.node;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.group.Definition;
import io.hedgerow.internal.group.GroupLog;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.group.Plan;
import io.hedgerow.internal.group.Recovery;
import io.hedgerow.internal.group.Replica;
import io.hedgerow.internal.group.Services;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.wire.Levels;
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
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node's groups, kept in step with the directory. Users' groups open only once the directory has replayed what
 * this member knew before it stopped; otherwise a group that was deleted could come back without its votes.
 */
final class Catalog {
    private static final Logger LOG = LoggerFactory.getLogger(Catalog.class);

    private final Services services;
    private final NodeSettings settings;
    private final Recovery recovery;
    private final Map<Long, GroupLog> unopenedLogs;
    private final Map<Long, List<Long>> unopenedSnapshots;
    private final Map<Long, Definition> definitions = new LinkedHashMap<>();
    private final Map<Long, LocalGroup> groups = new LinkedHashMap<>();
    private final Map<String, LocalGroup> byName = new ConcurrentHashMap<>();
    private volatile Membership membership = Membership.NONE;
    private volatile int level = Levels.FIRST;
    private Runnable seatsChanged = () -> {};
    private long nextGroupId;
    private boolean open;
    private boolean knowsAllOlderThanLoss;
    private long listedFor;
    private long knowsAllOlderThanDoubt;
    private boolean stopped;

    Catalog(
            Services services,
            NodeSettings settings,
            Recovery recovery,
            Map<Long, GroupLog> logs,
            Map<Long, List<Long>> snapshots) {
        this.services = services;
        this.settings = settings;
        this.recovery = recovery;
        unopenedLogs = logs;
        unopenedSnapshots = snapshots;
    }

    /** Starts the directory, and calls back once users' groups are open. */
    void start(Roster roster, Map<Long, List<Long>> plantedSnapshots, Runnable onOpen) {
        unopenedSnapshots.putAll(plantedSnapshots);
        learn(Membership.of(roster));
        level = roster.level();
        // A readmission since the loss lies in what is replayed, and so does every group that is older than the loss.
        GroupLog directoryLog = unopenedLogs.get(Definition.DIRECTORY);
        boolean readmitted = directoryLog != null && !directoryLog.awaitsReadmission();
        openGroup(
                Directory.definition(roster),
                List.of(() -> new Directory(roster, settings.newestLevel(), new Mirror())));
        afterBarrier(Consistency.STALE, () -> {
            open = true;
            directoryGroup().replica().follow(membership.plan());
            definitions.values().forEach(this::openGroup);
            dropDeleted();
            onOpen.run();
            if (readmitted) knowsAllOlderThanLoss = true;
            else if (recovery.hasUnknownLoss())
                afterBarrier(Consistency.LINEARIZABLE, () -> knowsAllOlderThanLoss = true);
        });
    }

    void onSeatsChanged(Runnable action) {
        seatsChanged = action;
    }

    boolean isOpen() {
        return open;
    }

    /**
     * Whether every group in which this member can have voted has dealt with a doubt. It may have voted in groups that
     * its directory has never heard of, so that must first be seen to be current.
     */
    boolean isClearedOf(long doubt) {
        if (!directoryGroup().replica().isCleared()) return false;
        if (listedFor != doubt) {
            listedFor = doubt;
            afterBarrier(Consistency.LINEARIZABLE, () -> knowsAllOlderThanDoubt = doubt);
        }
        return knowsAllOlderThanDoubt == doubt && replicas().stream().allMatch(Replica::isCleared);
    }

    /** Whether every group with records in the log has a replica to speak for them. */
    boolean ownsWholeLog() {
        return open && unopenedLogs.isEmpty();
    }

    /** For any thread. */
    Membership membership() {
        return membership;
    }

    /** The agreed format level; for any thread. */
    int level() {
        return level;
    }

    /** Its futures complete after the changes before them have been posted to the loop. */
    Group directory() {
        return directoryGroup().handle();
    }

    @Nullable
    LocalGroup byId(long id) {
        return groups.get(id);
    }

    @Nullable
    LocalGroup byName(String name) {
        return byName.get(name);
    }

    /** Oldest first; for any thread. */
    List<LocalGroup> usersGroups() {
        return byName.values().stream()
                .sorted(Comparator.comparingLong(group -> group.definition().id()))
                .toList();
    }

    List<Replica> replicas() {
        return groups.values().stream().map(LocalGroup::replica).toList();
    }

    /** The future completes once all state machines are closed. */
    CompletableFuture<Void> stop(String why) {
        stopped = true;
        return CompletableFuture.allOf(
                replicas().stream().map(replica -> replica.stop(why)).toArray(CompletableFuture[]::new));
    }

    private void learn(Membership next) {
        boolean changed = !next.seats().equals(membership.seats());
        membership = next;
        if (changed) seatsChanged.run();
    }

    private LocalGroup directoryGroup() {
        return Objects.requireNonNull(groups.get(Definition.DIRECTORY));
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
        group.replica().follow(membership.plan());
        byName.put(definition.name(), group);
    }

    private LocalGroup openGroup(Definition definition, List<Supplier<StateMachine>> machines) {
        long id = definition.id();
        GroupLog log = unopenedLogs.remove(id);
        if (log == null) log = recovery.blank(id, services, knowsAllOlderThanLoss);
        List<Long> snapshots = Objects.requireNonNullElse(unopenedSnapshots.remove(id), List.of());
        LocalGroup group = new LocalGroup(services, definition, log, snapshots, machines);
        groups.put(id, group);
        return group;
    }

    private StateMachine makeMachine(String machine, String group) {
        Function<String, StateMachine> factory = settings.machines().get(machine);
        if (factory == null)
            throw new IllegalStateException(
                    "this node has no state machine '" + machine + "'; register it and restart");
        return factory.apply(group);
    }

    private void define(Definition definition) {
        Definition before = definitions.put(definition.id(), definition);
        nextGroupId = Math.max(nextGroupId, definition.id() + 1);
        if (!open) return;
        LocalGroup group = groups.get(definition.id());
        if (group == null) openGroup(definition);
        else if (before == null || !before.skips().equals(definition.skips())) group.redefine(definition);
    }

    private void delete(long id) {
        definitions.remove(id);
        LocalGroup group = groups.remove(id);
        if (group == null) return;
        LOG.info("Deleting {}", group.replica());
        byName.remove(group.definition().name(), group);
        group.delete();
    }

    /** Lets go of what recovery found of groups that no longer exist. */
    private void dropDeleted() {
        unopenedLogs.entrySet().removeIf(entry -> {
            if (entry.getKey() < nextGroupId) entry.getValue().discard();
            return entry.getKey() < nextGroupId;
        });
        unopenedSnapshots.entrySet().removeIf(entry -> {
            if (entry.getKey() >= nextGroupId) return false;
            for (long slot : entry.getValue()) services.deleteSnapshot(entry.getKey(), slot);
            return true;
        });
    }

    private void onLoop(Runnable change) {
        services.environment().loop().execute(() -> {
            if (!stopped) change.run();
        });
    }

    /** Carries the directory's changes from its apply thread to the loop. */
    private final class Mirror implements Directory.Listener {
        @Override
        public void membership(Membership next) {
            onLoop(() -> {
                boolean replanned = next.version() != membership.version();
                learn(next);
                Plan plan = next.plan();
                if (open && replanned) replicas().forEach(replica -> replica.follow(plan));
            });
        }

        @Override
        public void level(int next) {
            onLoop(() -> level = next);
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
                gone.forEach(Catalog.this::delete);
                all.forEach(Catalog.this::define);
                nextGroupId = nextId;
                if (open) dropDeleted();
            });
        }
    }
}
