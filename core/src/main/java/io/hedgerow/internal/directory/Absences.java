package io.hedgerow.internal.directory;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Which members are down, by the word of the directory's voters. Each voter reports whom it does not hear, when that
 * changes. A member is <i>absent</i> when at least half of them say so. So all members judge alike, and one voter with a
 * broken link misleads nobody. Immutable.
 *
 * @param reports by voter
 */
public record Absences(Map<Long, List<Long>> reports, Set<Long> absent) {
    static final Absences NONE = new Absences(Map.of(), Set.of());

    static Absences read(Decoder in, Membership membership) {
        Map<Long, List<Long>> reports = new TreeMap<>();
        for (int left = in.length(); left > 0; left--) reports.put(in.i64(), in.ids());
        return of(reports, membership);
    }

    void write(Encoder out) {
        out.list(reports.entrySet(), (report, into) -> into.i64(report.getKey()).ids(report.getValue()));
    }

    public List<Long> reportOf(long voter) {
        return reports.getOrDefault(voter, List.of());
    }

    Absences with(long voter, List<Long> unheard, Membership membership) {
        Map<Long, List<Long>> next = new TreeMap<>(reports);
        next.put(voter, unheard);
        return of(next, membership);
    }

    Absences under(Membership membership) {
        return reports.isEmpty() ? this : of(new TreeMap<>(reports), membership);
    }

    private static Absences of(Map<Long, List<Long>> reports, Membership membership) {
        List<Long> voters = membership.plan().voters();
        reports.keySet().retainAll(voters);
        Map<Long, Integer> counts = new HashMap<>();
        for (List<Long> unheard : reports.values()) unheard.forEach(member -> counts.merge(member, 1, Integer::sum));
        counts.values().removeIf(count -> 2 * count < voters.size());
        return new Absences(reports, Set.copyOf(counts.keySet()));
    }
}
