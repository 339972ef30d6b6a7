package io.hedgerow.server;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Member;
import io.hedgerow.api.Placement;
import io.hedgerow.kv.Summary;
import io.hedgerow.server.etcd.Backend;
import io.hedgerow.server.etcd.EtcdApi;
import io.hedgerow.server.metrics.MemberView;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * One member's view of the cluster, as {@code /status.json} gives it.
 *
 * @param current whether a linearizable read has just got through. If not, the store's figures may be of any age.
 * @param takenAtMillis on a clock that is good only for the time between two reports of one process
 * @param leader empty unless the report is current
 * @param witnessIdle whether the witness is of no use now, because the number of voters is odd
 * @param placements sent only as a {@link GroupTable}
 */
public record StatusReport(
        String name,
        String protocol,
        String state,
        String detail,
        boolean current,
        long takenAtMillis,
        String leader,
        long position,
        long revision,
        long keys,
        long bytes,
        long quota,
        boolean alarm,
        List<Peer> members,
        boolean witnessIdle,
        Totals totals,
        FormatLevel formatLevel,
        @JsonIgnore List<Placement> placements) {

    /** How long a report waits for its read. */
    public static final Duration PATIENCE = Duration.ofMillis(1500);

    /**
     * A member, this one included.
     *
     * @param name its id in hexadecimal, if it was added without a name and has not started
     * @param replica whether it holds the store, as a witness or a host need not
     * @param roundTripMillis the distance that protocols go by, which leaves out queues and is slow to rise
     * @param lag how many slots it was behind this one when last heard
     */
    public record Peer(
            String name,
            String address,
            String zone,
            String role,
            boolean learner,
            boolean replica,
            boolean started,
            boolean reachable,
            double roundTripMillis,
            Pings pings,
            long lag) {}

    /** All the pings that a member has answered. From their growth the page finds the round trip of the last second. */
    public record Pings(long count, double millis) {
        private static final Pings NONE = new Pings(0, 0);
    }

    /** Counts that only grow. The page turns them into rates. */
    public record Totals(long calls, double callMillis, long fastPath, long slowPath) {}

    static CompletableFuture<StatusReport> gather(String name, MemberView member, MeterRegistry meters) {
        Backend backend = member.backend();
        return isCurrent(backend.group()).thenCompose(current -> {
            CompletableFuture<GroupStatus> group = backend.group().status();
            CompletableFuture<FormatLevel> level = backend.cluster().formatLevel();
            CompletableFuture<List<Placement>> placements = backend.cluster().placements();
            return CompletableFuture.allOf(group, level, placements)
                    .thenApplyAsync(
                            done -> of(name, backend, current, group.join(), level.join(), placements.join(), meters));
        });
    }

    /** A member that has just returned, or has just lost the others, may look sound. Only a read shows that it is. */
    private static CompletableFuture<Boolean> isCurrent(Group group) {
        return group.barrier(Consistency.LINEARIZABLE)
                .handle((position, failure) -> failure == null)
                .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }

    private static StatusReport of(
            String name,
            Backend backend,
            boolean current,
            GroupStatus group,
            FormatLevel level,
            List<Placement> placements,
            MeterRegistry meters) {
        Map<String, Pings> pings = pings(meters);
        Summary view = backend.store().localSummary();
        List<Peer> members = backend.cluster().members().stream()
                .map(member -> new Peer(
                        member.name().isEmpty() ? Long.toHexString(member.id()) : member.name(),
                        member.address(),
                        member.zone(),
                        member.role().name().toLowerCase(Locale.ROOT),
                        member.role() == Member.Role.LEARNER,
                        group.voters().contains(member.name())
                                || group.learners().contains(member.name()),
                        member.started(),
                        member.reachable(),
                        member.roundTrip().toNanos() / 1e6,
                        pings.getOrDefault(member.name(), Pings.NONE),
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
                current,
                TimeUnit.NANOSECONDS.toMillis(System.nanoTime()),
                current ? group.leader() : "",
                group.appliedPosition(),
                view.revision(),
                view.keyCount(),
                view.bytes(),
                backend.store().quota(),
                view.alarm() != 0,
                members,
                group.witnessIdle(),
                totals,
                level,
                placements);
    }

    private static Map<String, Pings> pings(MeterRegistry meters) {
        Map<String, Pings> byMember = new HashMap<>();
        for (Timer timer : meters.find("hedgerow.peer.ping").timers()) {
            byMember.put(
                    String.valueOf(timer.getId().getTag("member")),
                    new Pings(timer.count(), timer.totalTime(TimeUnit.MILLISECONDS)));
        }
        return byMember;
    }

    private static long events(MeterRegistry meters, String event) {
        return (long) meters.find("hedgerow.events").tag("event", event).counters().stream()
                .mapToDouble(Counter::count)
                .sum();
    }
}
