package io.hedgerow.sim.scenario;

import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Group;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedMember;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Commands at a steady rate, whether or not the earlier ones have ended. */
final class Load {
    private final Script script;
    private final long positionBefore;
    private final List<CompletableFuture<Result>> calls = new ArrayList<>();
    private long longestNanos;
    private boolean stopped;

    Load(Script script, Duration every, List<String> members) {
        this.script = script;
        Map<String, Group> groups = new LinkedHashMap<>();
        for (String member : members) groups.put(member, script.group(member));
        positionBefore = script.checked.history(Script.GROUP).lastPosition();
        groups.forEach((member, group) -> submitEvery(every, script.member(member), group));
    }

    private void submitEvery(Duration period, SimulatedMember member, Group group) {
        if (stopped) return;
        long start = script.cluster.nanoTime();
        calls.add(script.checked
                .submit(member, group, 16)
                .whenComplete(
                        (result, failure) -> longestNanos = Math.max(longestNanos, script.cluster.nanoTime() - start)));
        script.cluster.schedule(period, () -> submitEvery(period, member, group));
    }

    /** Stops, demands that every command was done exactly once, and gives the longest that one took. */
    Duration finish() {
        stopped = true;
        assertThat(calls).isNotEmpty();
        calls.forEach(script::await);
        assertThat(script.checked.history(Script.GROUP).lastPosition()).isEqualTo(positionBefore + calls.size());
        return ofNanos(longestNanos);
    }
}
