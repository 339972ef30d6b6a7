package io.hedgerow.server.dev;

import io.hedgerow.server.GroupTable;
import io.hedgerow.server.StatusReport;
import io.hedgerow.server.dev.DevCluster.Condition;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks all the members of a {@link DevCluster} for their reports, and picks the one to believe. Thread-safe. */
final class DevSurvey {
    /** A member that is still reading its log gives no report, and must not hold up the others' for long. */
    private static final long PATIENCE_MILLIS = StatusReport.PATIENCE.toMillis() + 300;

    private final DevCluster cluster;
    private final Map<String, Long> revisions = new ConcurrentHashMap<>();
    private volatile String believed = "";

    /**
     * What the page is told.
     *
     * @param status the report to believe, or null if no member gave one
     * @param revisions how far each member was last seen to be, killed ones included
     */
    record Findings(
            @Nullable StatusReport status,
            GroupTable groups,
            Map<String, Condition> conditions,
            Map<String, StatusReport> reports,
            Map<String, Long> revisions) {}

    DevSurvey(DevCluster cluster) {
        this.cluster = cluster;
    }

    CompletableFuture<Findings> take(GroupTable.Search search) {
        List<CompletableFuture<StatusReport>> asked = living().stream()
                .map(member -> cluster.server(member).status().orTimeout(PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
                .toList();
        return CompletableFuture.allOf(asked.toArray(CompletableFuture<?>[]::new))
                .handleAsync((done, failure) -> weigh(asked, search));
    }

    /** The member to read and write through. One that has just been revived would answer late, or with old keys. */
    Optional<String> healthiest() {
        List<String> living = living();
        String last = believed;
        return living.contains(last) ? Optional.of(last) : living.stream().findFirst();
    }

    void noteRevision(String member) {
        cluster.server(member)
                .store()
                .thenAccept(store -> revisions.put(member, store.localSummary().revision()));
    }

    private Findings weigh(List<CompletableFuture<StatusReport>> asked, GroupTable.Search search) {
        Map<String, Condition> conditions = new TreeMap<>();
        DevCluster.MEMBERS.forEach(member -> conditions.put(member, cluster.condition(member)));
        // A member may have been killed since it answered.
        List<StatusReport> alive = asked.stream()
                .filter(report -> !report.isCompletedExceptionally())
                .map(CompletableFuture::join)
                .filter(report -> conditions.get(report.name()) != Condition.KILLED)
                .toList();
        Map<String, StatusReport> reports = new TreeMap<>();
        for (StatusReport report : alive) {
            reports.put(report.name(), report);
            revisions.put(report.name(), report.revision());
        }
        Optional<StatusReport> best = alive.stream()
                .filter(StatusReport::current)
                .findFirst()
                .or(() -> alive.stream().max(Comparator.comparingLong(StatusReport::revision)));
        believed = best.map(StatusReport::name).orElse("");
        GroupTable groups = GroupTable.of(best.map(StatusReport::placements).orElse(List.of()), search);
        return new Findings(best.orElse(null), groups, conditions, reports, new TreeMap<>(revisions));
    }

    /** Slow members last. */
    private List<String> living() {
        return Stream.concat(inCondition(Condition.RUNNING), inCondition(Condition.SLOW))
                .toList();
    }

    private Stream<String> inCondition(Condition wanted) {
        return DevCluster.MEMBERS.stream().filter(member -> cluster.condition(member) == wanted);
    }
}
