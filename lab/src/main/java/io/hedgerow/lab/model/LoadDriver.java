package io.hedgerow.lab.model;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.local.MachineTime;
import io.hedgerow.lab.testbed.LoadHistory;
import io.hedgerow.lab.testbed.OpenLoop;
import io.hedgerow.lab.testbed.Testbed;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Finds a group's capacity and its latency below that. It knows nothing of what the planner predicts. */
final class LoadDriver {
    private static final double LEAST_RATE = 1_000;
    private static final double BACKLOG_ROUND_TRIPS = 2;
    /** A conflicting batch takes two rounds, and then waits for others that do. */
    private static final double EPAXOS_BACKLOG_ROUND_TRIPS = 6;

    private static final double BACKLOG_SECONDS = 0.15;
    private static final double MAX_SURGE = 2;
    private static final double STILL_CLIMBING = 1.2;
    private static final int RECENT_TICKS = 5;
    private static final int MAX_ATTEMPTS = 4;

    /** Slow enough that a pause does not pass for the limit. */
    private static final double FORGETTING = 0.97;

    /** A time under load whose commands may still be open. */
    private record Span(int from, int to, double cores) {}

    private final Testbed bed;
    private final OpenLoop clients;
    private final long origin;
    private final double longestMs;
    private double backlogRoundTrips = BACKLOG_ROUND_TRIPS;
    private double recentRate = LEAST_RATE;

    LoadDriver(Testbed bed, RoundTrips sites, int commandBytes) {
        this.bed = bed;
        clients = new OpenLoop(bed, new Workload(commandBytes), 1);
        origin = bed.now();
        longestMs = IntStream.range(0, sites.size() * sites.size())
                .mapToDouble(pair -> sites.millis(pair / sites.size(), pair % sites.size()))
                .max()
                .orElseThrow();
    }

    private double backlogSeconds() {
        return BACKLOG_SECONDS + backlogRoundTrips * longestMs / 1e3;
    }

    void conflictOn(double share) {
        clients.conflictOn(share);
    }

    void switchTo(Protocol protocol) {
        drain();
        bed.members().get(0).switchProtocol(protocol).join();
        backlogRoundTrips = protocol == Protocol.EPAXOS ? EPAXOS_BACKLOG_ROUND_TRIPS : BACKLOG_ROUND_TRIPS;
    }

    /**
     * Keeps the group at its limit for a time, and then up to {@code most} until every log reuses its files: a new log
     * fills each with zeros first, which halves the disk.
     */
    void warmUp(Duration least, Duration most) {
        int end = clients.tick() + LoadHistory.ticksIn(most);
        saturate(least);
        while (clients.tick() < end && bed.count("log.trimmed") < bed.members().size()) saturate(LoadHistory.TICK);
    }

    /**
     * Climbs to the group's limit, and then measures it there for two windows, to even out its stalls. QuePaxa tries out
     * leaders when its load changes, and the model is of a steady state, so it measures again if the lead moved.
     */
    Level capacity(Duration window) {
        Duration step =
                Collections.max(List.of(window.dividedBy(2), Duration.ofMillis(Math.round(backlogSeconds() * 1e3))));
        double before;
        do {
            before = recentRate;
            saturate(step);
        } while (recentRate > STILL_CLIMBING * before);
        Span span;
        int attempts = 0;
        do {
            span = measure(() -> saturate(window.multipliedBy(2)));
        } while (clients.leaderChanges(span.from(), span.to()) > 0 && ++attempts < MAX_ATTEMPTS);
        return level(span);
    }

    /** Offers a steady load until the pipelines are full, and then measures it. */
    Level hold(double rate, Duration window) {
        drain();
        clients.offer(rate, Duration.ofMillis(Math.round(backlogSeconds() * 1e3)));
        return level(measure(() -> clients.offer(rate, window)));
    }

    /**
     * Tops up a backlog that outlasts any commit, so that the group always has work and never drowns. Past its limit an
     * open loop would measure how it copes with overload. The member with the longest backlog sets the pace, or the near
     * ones would run ahead until a distant one fell out of its window, and the rate would swing between flood and drought.
     */
    private void saturate(Duration time) {
        for (int end = clients.tick() + LoadHistory.ticksIn(time); clients.tick() < end; ) {
            int tick = clients.tick();
            double lately = tick < RECENT_TICKS ? 0 : history().completedPerSecond(tick - RECENT_TICKS, tick);
            recentRate = Math.max(LEAST_RATE, Math.max(lately, FORGETTING * recentRate));
            double backlog = (double) clients.longestBacklog() * bed.members().size();
            double room = (recentRate * backlogSeconds() - backlog) / LoadHistory.seconds(1);
            boolean late = presentTick() > tick;
            clients.offer(late ? 0 : Math.max(0, Math.min(room, MAX_SURGE * recentRate)), LoadHistory.TICK);
        }
    }

    private int presentTick() {
        return (int) ((bed.now() - origin) / LoadHistory.TICK.toNanos());
    }

    /** Twice, which outlasts a call's timeout, so that what is still unanswered has failed. */
    private void drain() {
        clients.drain();
        clients.drain();
    }

    private Span measure(Runnable load) {
        int from = clients.tick();
        long start = System.nanoTime();
        long used = MachineTime.sinceBoot().unidleMillis();
        load.run();
        double cores = (MachineTime.sinceBoot().unidleMillis() - used) * 1e6 / (System.nanoTime() - start);
        return new Span(
                from, clients.tick(), Math.min(cores, Runtime.getRuntime().availableProcessors()));
    }

    private LoadHistory history() {
        return clients.history();
    }

    private Level level(Span span) {
        drain();
        List<Integer> leaders = IntStream.range(span.from(), span.to())
                .mapToObj(clients::leaderAt)
                .toList();
        return new Level(
                history().due(span.from(), span.to()) / LoadHistory.seconds(span.to() - span.from()),
                history().completedPerSecond(span.from(), span.to()),
                history().meanMillis(span.from(), span.to()),
                leaders,
                span.cores());
    }
}
