package io.hedgerow.lab.testbed;

import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.local.LocalCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Clients whose commands fall due as a Poisson process, each at a member chosen at random, whether or not earlier ones
 * have been answered. Latency counts from when a command was due, so a stall cannot hide the commands that it held up.
 * Time moves in whole {@linkplain LoadHistory#TICK ticks}.
 */
public final class OpenLoop {
    private static final int MAX_DRAIN_TICKS = 50;
    private static final int MAX_BUNDLE_BYTES = 16 << 10;
    private static final long HOT_KEY = -1;

    private final Testbed bed;
    private final Workload workload;
    private final SplittableRandom random;
    /** Apart from the arrivals, so that those are the same at every share of conflicts. */
    private final SplittableRandom keys;

    private final long origin;
    private final LoadHistory history = new LoadHistory();
    private final List<String> names;

    private final AtomicReferenceArray<String> leaderViews;
    private final List<Integer> leaders = new ArrayList<>();
    private final AtomicLong[] open;
    private double maxSubmissionRate = Double.POSITIVE_INFINITY;
    private List<Integer> clientSites = List.of();
    private double conflictShare;
    private long sent;

    public OpenLoop(Testbed bed, Workload workload, long seed) {
        this.bed = bed;
        this.workload = workload;
        int members = bed.members().size();
        random = new SplittableRandom(seed);
        keys = new SplittableRandom(~seed);
        origin = bed.now();
        names = LocalCluster.names(members);
        avoid(List.of());
        leaderViews = new AtomicReferenceArray<>(members);
        open = Stream.generate(AtomicLong::new).limit(members).toArray(AtomicLong[]::new);
    }

    /**
     * Above this rate, lets one submission stand for several commands that fall due together, and take their room in a
     * batch. A simulated machine charges by the byte, so it does the same work, and is simulated far sooner. The
     * submissions are only filler, fit for a state machine that does not read them.
     */
    public void bundleAbove(int submissionsPerSecond) {
        maxSubmissionRate = submissionsPerSecond;
    }

    /** From now on, has this share of the commands write one and the same key. */
    public void conflictOn(double share) {
        conflictShare = share;
    }

    public LoadHistory history() {
        return history;
    }

    /** The next tick to run. */
    public int tick() {
        return leaders.size();
    }

    /** How many commands have been submitted. */
    public long sent() {
        return sent;
    }

    /** The most submissions that are still open at any one member. */
    public long longestBacklog() {
        return Stream.of(open).mapToLong(AtomicLong::get).max().orElseThrow();
    }

    /** Offers this many commands a second, for a time rounded up to whole ticks. */
    public void offer(double rate, Duration time) {
        for (int left = LoadHistory.ticksIn(time); left > 0; left--) runTick(rate);
    }

    /** Offers nothing until every command has ended, or for five seconds. */
    public void drain() {
        int end = tick() + MAX_DRAIN_TICKS;
        while (tick() < end && clientSites.stream().anyMatch(member -> open[member].get() > 0)) runTick(0);
        // A real client that fell behind its schedule starts afresh.
        while ((tick() + 1) * LoadHistory.TICK_NANOS < elapsed()) runTick(0);
    }

    /** Spreads the clients over all members but these, and stops waiting for their answers. */
    public void avoid(List<Integer> members) {
        clientSites = IntStream.range(0, names.size())
                .filter(member -> !members.contains(member))
                .boxed()
                .toList();
    }

    /** Spreads the clients evenly over this list, in which a member may come more than once. */
    public void use(List<Integer> members) {
        clientSites = List.copyOf(members);
    }

    /** The member that most members named as leader in the last tick. */
    public int leader() {
        return leaderAt(tick() - 1);
    }

    public int leaderAt(int tick) {
        return leaders.get(tick);
    }

    public long leaderChanges(int from, int to) {
        return IntStream.range(Math.max(1, from), to)
                .filter(tick -> leaderAt(tick) != leaderAt(tick - 1))
                .count();
    }

    private void runTick(double rate) {
        for (int member : clientSites.stream().distinct().toList()) {
            bed.members().get(member).status().thenAccept(status -> leaderViews.set(member, status.leader()));
        }
        long end = (tick() + 1) * LoadHistory.TICK_NANOS;
        long sentBefore = sent;
        int bundle = bundleAt(rate);
        // Waiting times have no memory, so the process may start afresh at each tick.
        for (double due = tick() * LoadHistory.TICK_NANOS + gap(rate / bundle); due < end; due += gap(rate / bundle)) {
            submit(bundle, (long) due);
        }
        history.offered(tick(), sent - sentBefore);
        bed.advanceTo(origin + end);
        leaders.add(mostNamedLeader());
    }

    private int bundleAt(double rate) {
        int wanted = (int) Math.ceil(rate / maxSubmissionRate);
        return Math.max(1, Math.min(wanted, MAX_BUNDLE_BYTES / workload.commandBytes()));
    }

    private double gap(double rate) {
        return rate == 0 ? Double.POSITIVE_INFINITY : random.nextExponential() * 1e9 / rate;
    }

    private void submit(int bundle, long due) {
        bed.advanceTo(origin + due);
        int member = clientSites.get(random.nextInt(clientSites.size()));
        AtomicLong openHere = open[member];
        openHere.incrementAndGet();
        byte[] command = command(bundle);
        sent += bundle;
        bed.members().get(member).submit(command).handle((result, failure) -> {
            if (failure == null) history.acknowledged(bundle, due, elapsed());
            return openHere.decrementAndGet() == 0;
        });
    }

    private byte[] command(int bundle) {
        // In a batch, each command comes after a byte or so that gives its length.
        byte[] command = bundle == 1 ? workload.command(sent) : new byte[bundle * (workload.commandBytes() + 1) - 1];
        if (bundle > 1) KeyedMachine.setKey(command, sent);
        if (conflictShare > 0 && keys.nextDouble() >= Math.pow(1 - conflictShare, bundle)) {
            KeyedMachine.setKey(command, HOT_KEY);
        }
        return command;
    }

    private long elapsed() {
        return bed.now() - origin;
    }

    private int mostNamedLeader() {
        List<String> views =
                clientSites.stream().distinct().map(leaderViews::get).toList();
        return names.indexOf(Collections.max(names, Comparator.comparing(name -> Collections.frequency(views, name))));
    }
}
