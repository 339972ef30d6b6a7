package io.hedgerow.internal.cluster;

import io.hedgerow.internal.directory.Directory.Op;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.history.Assignment;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shard.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * Tells the directory what only the replicas of placed groups know: that a group has settled on its plan, and that its size
 * has halved or doubled. It belongs to the loop.
 */
final class ReplicaReports implements HostedGroups.Watcher {
    /** A group weighs 1, and one more for each of these that its snapshot holds. */
    private static final long BYTES_PER_WEIGHT = 64 << 20;

    private static final int MAX_WEIGHT = 1 << 20;
    private static final long TICKS_PER_WEIGHING = TimeUnit.MINUTES.toNanos(1) / Ticks.NANOS;
    private static final int MAX_PER_COMMAND = 1000;

    /** The newcomer reports at once, and the other voters only if it has not within this time. */
    private static final int TICKS_FOR_NEWCOMER = 5;

    private record Size(long group, long bytes) {}

    private final DirectoryView directory;
    private final HostedGroups groups;
    private final long self;
    private final Errand errand;

    /** The moving groups in whose plan this member is, and for how many ticks it has seen each of them settled. */
    private final Map<Long, Integer> moving = new TreeMap<>();

    private long ticks;

    ReplicaReports(DirectoryView directory, HostedGroups groups, long self, Errand errand) {
        this.directory = directory;
        this.groups = groups;
        this.self = self;
        this.errand = errand;
    }

    @Override
    public void changed(Definition group) {
        Assignment now = group.assignment();
        if (!now.isSettled() && now.voters().contains(self)) moving.put(group.id(), 0);
        else moving.remove(group.id());
    }

    @Override
    public void deleted(Definition group) {
        moving.remove(group.id());
    }

    void tick() {
        ticks++;
        if (errand.isBusy()) return;
        if (!moving.isEmpty()) reportSettled();
        if (ticks % TICKS_PER_WEIGHING == 0 && directory.hasPlacedGroups())
            groups.askShards(ReplicaReports::sizes, this::reportWeights);
    }

    private void reportSettled() {
        List<Definition> settled = new ArrayList<>();
        for (Map.Entry<Long, Integer> entry : moving.entrySet()) {
            Definition group = Objects.requireNonNull(directory.group(entry.getKey()));
            if (!hasSettled(group)) continue;
            entry.setValue(entry.getValue() + 1);
            boolean due = group.assignment().newcomer() == self || entry.getValue() > TICKS_FOR_NEWCOMER;
            if (due && settled.size() < MAX_PER_COMMAND) settled.add(group);
        }
        if (settled.isEmpty()) return;
        errand.submit(Op.SETTLED.begin().list(settled, (group, out) -> out.string(group.name())
                .varint(group.id())
                .varint(group.assignment().version())));
    }

    /** The leavers are no longer even learners, and only a decision of the new voters, who hold the history, does that. */
    private boolean hasSettled(Definition group) {
        LocalGroup local = groups.byId(group.id());
        return local != null && Placements.meets(local.replica().lastConfiguration(), directory.planOf(group));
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
            if (differs && now.isSettled() && now.voters().get(0) == self) changed.add(group.with(now.weighing(weight)));
        }
        if (changed.isEmpty() || errand.isBusy()) return;
        errand.submit(Op.WEIGH.begin().list(changed, (group, out) -> out.string(group.name())
                .varint(group.id())
                .i32(group.assignment().weight())));
    }
}
