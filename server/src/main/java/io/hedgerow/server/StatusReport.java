package io.hedgerow.server;

import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Member;
import io.hedgerow.kv.Summary;
import io.hedgerow.server.etcd.Backend;
import io.hedgerow.server.etcd.EtcdApi;
import io.hedgerow.server.metrics.MemberView;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * One member's view of the cluster, as {@code /status.json} gives it.
 *
 * @param leader empty while this member has none
 */
public record StatusReport(
        String name,
        String protocol,
        String state,
        String detail,
        String leader,
        long position,
        long revision,
        long keys,
        long bytes,
        long quota,
        boolean alarm,
        List<Peer> members,
        Totals totals,
        FormatLevel formatLevel) {

    /**
     * A member, this one included.
     *
     * @param name its id in hexadecimal, if it was added without a name and has not started
     * @param lag how many slots it was behind this one when last heard
     */
    public record Peer(
            String name, String address, boolean learner, boolean reachable, double roundTripMillis, long lag) {}

    /** Counts that only grow. The page turns them into rates. */
    public record Totals(long calls, double callMillis, long fastPath, long slowPath) {}

    static CompletableFuture<StatusReport> gather(String name, MemberView member, MeterRegistry meters) {
        return member.backend().cluster().formatLevel().thenApply(level -> of(name, member, level, meters));
    }

    private static StatusReport of(String name, MemberView self, FormatLevel level, MeterRegistry meters) {
        Backend backend = self.backend();
        GroupStatus group = self.status();
        Summary view = backend.store().localSummary();
        List<Peer> members = backend.cluster().members().stream()
                .map(member -> new Peer(
                        member.name().isEmpty() ? Long.toHexString(member.id()) : member.name(),
                        member.address(),
                        member.role() == Member.Role.LEARNER,
                        member.reachable(),
                        member.roundTrip().toNanos() / 1e6,
                        group.lag().getOrDefault(member.name(), 0L)))
                .toList();
        // Only calls on keys: one that waits for a lock says nothing of the cluster's speed.
        Collection<Timer> calls = meters.find(EtcdApi.CALL_TIMER)
                .tag("method", method -> method.startsWith("etcdserverpb.KV/"))
                .timers();
        Totals totals = new Totals(
                calls.stream().mapToLong(Timer::count).sum(),
                calls.stream()
                        .mapToDouble(timer -> timer.totalTime(TimeUnit.MILLISECONDS))
                        .sum(),
                events(meters, "quepaxa.fast_path"),
                events(meters, "quepaxa.slow_path"));
        return new StatusReport(
                name,
                group.protocol().toString(),
                group.state().name(),
                group.detail(),
                self.api().leaderGuard().leader(group),
                group.appliedPosition(),
                view.revision(),
                view.keyCount(),
                view.bytes(),
                backend.store().quota(),
                view.alarm() != 0,
                members,
                totals,
                level);
    }

    private static long events(MeterRegistry meters, String event) {
        return (long) meters.find("hedgerow.events").tag("event", event).counters().stream()
                .mapToDouble(Counter::count)
                .sum();
    }
}
