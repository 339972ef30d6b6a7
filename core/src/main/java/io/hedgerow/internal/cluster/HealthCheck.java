package io.hedgerow.internal.cluster;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Health;
import io.hedgerow.api.Placement;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.group.GroupHandle;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.group.Replica;
import io.hedgerow.internal.shared.Calls;
import io.hedgerow.internal.shared.Calls.Call;
import io.hedgerow.spi.MetricsSink;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Finds out whether calls can succeed on this node. What it knows of the others may mislead either way: a relay can stand
 * in for a lost link, and a member that answers pings may have halted. So it tries a linearizable read in each group, and
 * uses the rest only to explain a failure. It belongs to the loop, except that any thread may {@link #check}.
 */
public final class HealthCheck {
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(800);
    private static final int MOST_GROUPS_NAMED = 10;

    /** What only the node knows. */
    public interface NodeState {
        /** Why the node is not ready, or nothing if it is. */
        String whyNotReady();

        /** What keeps it from saving anything, or nothing. */
        String obstacle();

        long longestRoundTrip();
    }

    private record Trial(Group group, CompletableFuture<Long> read) {
        boolean hasFailed() {
            return !read.isDone() || read.isCompletedExceptionally();
        }
    }

    private final NodeState node;
    private final Calls calls;
    private final Loop loop;
    private final HostedGroups groups;
    private final DeclaredGroups declared;
    private final Placements placements;
    private final long callTimeoutNanos;

    /** The last check. Callers who come while it runs share it. */
    private CompletableFuture<Health> latest = CompletableFuture.completedFuture(Health.GOOD);

    public HealthCheck(
            NodeState node,
            Calls calls,
            Loop loop,
            HostedGroups groups,
            DeclaredGroups declared,
            Placements placements,
            long callTimeoutNanos) {
        this.node = node;
        this.calls = calls;
        this.loop = loop;
        this.groups = groups;
        this.declared = declared;
        this.placements = placements;
        this.callTimeoutNanos = callTimeoutNanos;
    }

    public void addGauges(MetricsSink metrics) {
        metrics.gauge("hedgerow.groups.degraded", this::degradedReplicas);
    }

    public CompletableFuture<Health> check() {
        return calls.<Health>run("checking the health", this::join)
                .exceptionally(failure -> new Health(List.of(String.valueOf(failure.getMessage()))));
    }

    private void join(Call<Health> call) {
        String unready = node.whyNotReady();
        if (!unready.isEmpty()) {
            call.succeed(new Health(List.of(unready)));
            return;
        }
        if (latest.isDone()) latest = tryReads().thenComposeAsync(this::explain, loop);
        call.after(latest, call::succeed);
    }

    /** Completes when all the reads have ended, or have had long enough. */
    private CompletableFuture<List<Trial>> tryReads() {
        List<Group> tried = new ArrayList<>();
        for (LocalGroup group : groups.usersGroups()) {
            // Calls do not wait for a replica that is moving in or out.
            if (!group.definition().isPlaced() || group.isAdmitted()) tried.add(new GroupHandle(group));
        }
        if (tried.isEmpty()) tried.add(groups.directory());
        List<Trial> trials = tried.stream()
                .map(group -> new Trial(group, group.barrier(Consistency.LINEARIZABLE)))
                .toList();
        CompletableFuture<List<Trial>> ended = new CompletableFuture<>();
        CompletableFuture.allOf(trials.stream().map(Trial::read).toArray(CompletableFuture[]::new))
                .whenComplete((done, failure) -> ended.complete(trials));
        long patience = Math.min(PATIENCE_NANOS + 4 * node.longestRoundTrip(), callTimeoutNanos / 2);
        loop.schedule(patience, () -> ended.complete(trials));
        return ended;
    }

    private CompletableFuture<Health> explain(List<Trial> trials) {
        Set<String> problems = new LinkedHashSet<>();
        if (!node.obstacle().isEmpty()) problems.add(node.obstacle());
        List<String> warnings = warnings();
        List<Trial> failed = trials.stream().filter(Trial::hasFailed).toList();
        List<CompletableFuture<String>> reasons = failed.stream()
                .limit(MOST_GROUPS_NAMED)
                .map(trial -> trial.group.status().thenApply(status -> describe(status, trial.read)))
                .toList();
        return CompletableFuture.allOf(reasons.toArray(CompletableFuture[]::new))
                .thenApply(done -> {
                    for (CompletableFuture<String> reason : reasons) problems.add(reason.join());
                    if (failed.size() > reasons.size()) problems.add(failed.size() + " groups in all answer no read");
                    declared.problems().stream().limit(MOST_GROUPS_NAMED).forEach(problems::add);
                    return new Health(List.copyOf(problems), warnings);
                });
    }

    /** A placed group that is lost elsewhere is no problem of this member, or it would take every member out of service. */
    private List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (degradedReplicas() > 0) {
            warnings.add(
                    "groups run on half of their voters, by leave of the witness, and stop if that half is lost too");
        }
        List<String> keepingDoubt = groups.keepingDoubt();
        if (!keepingDoubt.isEmpty()) {
            warnings.add(
                    "this member gets no new replica, and counts toward no removal, until these groups have readmitted it: "
                            + keepingDoubt.subList(0, Math.min(keepingDoubt.size(), MOST_GROUPS_NAMED)));
        }
        placements.list().stream()
                .filter(group -> group.replicas() > 0 || !group.home().isEmpty())
                .filter(group -> group.state().compareTo(Placement.State.SHORT) >= 0)
                .sorted(Comparator.comparing(Placement::state).reversed())
                .limit(MOST_GROUPS_NAMED)
                .forEach(group -> warnings.add("group '" + group.group() + "': " + group.detail()));
        return warnings;
    }

    private long degradedReplicas() {
        return groups.replicas().stream().filter(Replica::isDegraded).count();
    }

    private static String describe(GroupStatus status, CompletableFuture<Long> read) {
        String group = "group '" + status.name() + "' ";
        return switch (status.state()) {
            case HALTED, DISK_FULL, NO_MAJORITY -> status.detail();
            case CATCHING_UP -> (group + "is catching up. " + status.detail()).strip();
            case REPAIRING -> group + "is being repaired: " + status.detail();
            case SERVING, DEGRADED -> {
                String late = "a majority of the members is up, but their replicas are slow, behind or halted";
                yield group + "answers no read: "
                        + read.handle((position, failure) -> failure == null ? late : failure.getMessage())
                                .getNow(late);
            }
        };
    }
}
