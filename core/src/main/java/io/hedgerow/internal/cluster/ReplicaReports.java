package io.hedgerow.internal.cluster;

import io.hedgerow.api.Consistency;
import io.hedgerow.internal.directory.Directory.Op;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.group.GroupHandle;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.history.Assignment;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shard.Shard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Tells the directory what only the replicas of placed groups know: that a group has settled on its plan, and that its size
 * has halved or doubled. Only the newcomer reports the first, once its state machines have taken in the state. If they halt
 * instead, the leaver still has its replica, and the move can go back. It belongs to the loop.
 */
final class ReplicaReports implements HostedGroups.Watcher {
    /** A group weighs 1, and one more for each of these that its snapshot holds. */
    private static final long BYTES_PER_WEIGHT = 64 << 20;

    private static final int MAX_WEIGHT = 1 << 20;
    private static final long TICKS_PER_WEIGHING = TimeUnit.MINUTES.toNanos(1) / Ticks.NANOS;
    private static final int MAX_PER_COMMAND = 1000;

    private record Size(long group, long bytes) {}

    private final DirectoryView directory;
    private final HostedGroups groups;
    private final long self;
    private final Errand errand;

    /** The groups whose newcomer this member is. */
    private final Set<Long> joining = new TreeSet<>();

    /** For those that have settled, a barrier that completes once this member has applied all up to there. */
    private final Map<Long, CompletableFuture<Long>> applied = new HashMap<>();

    private long ticks;

    ReplicaReports(DirectoryView directory, HostedGroups groups, long self, Errand errand) {
        this.directory = directory;
        this.groups = groups;
        this.self = self;
        this.errand = errand;
    }

    @Override
    public void changed(Definition group) {
        deleted(group);
        if (group.assignment().newcomer() == self) joining.add(group.id());
    }

    @Override
    public void deleted(Definition group) {
        joining.remove(group.id());
        applied.remove(group.id());
    }

    void tick() {
        ticks++;
        if (errand.isBusy()) return;
        if (!joining.isEmpty()) reportSettled();
        if (ticks % TICKS_PER_WEIGHING == 0 && directory.hasPlacedGroups())
            groups.askShards(ReplicaReports::sizes, this::reportWeights);
    }

    private void reportSettled() {
        List<Definition> settled = new ArrayList<>();
        for (long id : joining) {
            Definition group = Objects.requireNonNull(directory.group(id));
            if (settled.size() < MAX_PER_COMMAND && hasSettled(group)) settled.add(group);
        }
        if (settled.isEmpty()) return;
        errand.submit(Op.SETTLED
                .begin()
                .list(
                        settled,
                        (group, out) -> out.string(group.name())
                                .varint(group.id())
                                .varint(group.assignment().version())));
    }

    /** The leavers are no longer even learners, and only a decision of the new voters, who hold the history, does that. */
    private boolean hasSettled(Definition group) {
        LocalGroup local = groups.byId(group.id());
        if (local == null || local.replica().isStopped()) return false;
        if (!Placements.meets(local.replica().lastConfiguration(), directory.planOf(group))) return false;
        CompletableFuture<Long> barrier =
                applied.computeIfAbsent(group.id(), id -> new GroupHandle(local).barrier(Consistency.STALE));
        if (barrier.isCompletedExceptionally()) applied.remove(group.id());
        return barrier.isDone() && !barrier.isCompletedExceptionally();
    }

    private static List<Size> sizes(Shard shard) {
        return shard.replicas().stream()
                .map(replica -> new Size(replica.group(), replica.stateBytes()))
                .toList();
    }

    /** One voter speaks for each group, since replicas take their snapshots at different times. */
    private void reportWeights(List<List<Size>> byShard) {
        List<Definition> changed = new ArrayList<>();
        for (Size size : byShard.stream().flatMap(List::stream).toList()) {
            Definition group = directory.group(size.group);
            if (group == null || !group.isPlaced() || changed.size() == MAX_PER_COMMAND) continue;
            Assignment now = group.assignment();
            int weight = (int) Math.min(MAX_WEIGHT, 1 + size.bytes / BYTES_PER_WEIGHT);
            boolean differs = weight >= 2 * now.weight() || 2 * weight < now.weight();
            if (differs && now.isSettled() && now.voters().get(0) == self)
                changed.add(group.with(now.weighing(weight)));
        }
        if (changed.isEmpty() || errand.isBusy()) return;
        errand.submit(Op.WEIGH
                .begin()
                .list(
                        changed,
                        (group, out) -> out.string(group.name())
                                .varint(group.id())
                                .i32(group.assignment().weight())));
    }
}
