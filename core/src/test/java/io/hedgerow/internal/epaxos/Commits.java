package io.hedgerow.internal.epaxos;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Buckets;
import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.epaxos.Message.Commit;
import io.hedgerow.internal.epaxos.Message.PreAccept;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the messages of a cluster, lost ones too, have said of each instance. */
final class Commits {
    private final Map<InstanceId, Buckets> footprints = new TreeMap<>();
    private final Map<InstanceId, Outcome> outcomes = new TreeMap<>();

    /** Fails if an instance has two outcomes, or if neither of two that conflict covers the other. */
    Commits(CoreCluster<Message, LoggedInstances> cluster) {
        for (Envelope<Message> envelope : cluster.sent()) {
            if (envelope.message() instanceof PreAccept begun)
                footprints.put(begun.id(), begun.proposal().footprint());
            if (envelope.message() instanceof Commit commit) {
                Outcome first = outcomes.computeIfAbsent(commit.id(), id -> commit.outcome());
                assertThat(commit.outcome())
                        .as("the outcome of %s", commit.id())
                        .isEqualTo(first);
            }
        }
        List<InstanceId> proposals = outcomes.keySet().stream()
                .filter(id -> !isNoOp(id) && footprints.containsKey(id))
                .toList();
        for (InstanceId one : proposals) {
            for (InstanceId other : proposals) {
                if (one.equals(other) || covers(one, other) || covers(other, one)) continue;
                assertThat(footprints.get(one).conflictsWith(footprints.get(other)))
                        .as("%s and %s conflict, and neither covers the other", one, other)
                        .isFalse();
            }
        }
    }

    boolean has(InstanceId id) {
        return outcomes.containsKey(id);
    }

    boolean isNoOp(InstanceId id) {
        return outcomes.get(id).isNoOp();
    }

    boolean covers(InstanceId one, InstanceId other) {
        return !isNoOp(one) && outcomes.get(one).vector().covers(other);
    }
}
