package io.hedgerow.internal.consensus;

import static io.hedgerow.internal.consensus.Referee.require;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Runs the cores of one epoch on one thread, in simulated time, and checks agreement, validity and the freshness of
 * reads throughout. Members are numbered from 1, voters first. Configure it, {@link #start} it, and then script it.
 *
 * <p>Nothing happens by itself. {@link #deliver} and {@link #sync} take single steps at the present time;
 * {@link #settle}, {@link #advance} and {@link #runUntil} let messages, syncs, timers and catch-up run as they fall due.
 * Each step is one burst on each member that it touches. Delays are zero until they are set.
 */
public final class CoreCluster<M, A extends Agreed> {
    private static final long NOTICE_SILENCE = TimeUnit.SECONDS.toNanos(1);
    private static final long CHECK_LAG_EVERY = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int MAX_STEPS = 2_000_000;
    private static final int TRACE_LINES = 300;

    private record Flight<M>(long due, Envelope<M> envelope) {}

    private record Line(long time, Object what) {}

    final Algorithm<M, A> algorithm;
    final Referee referee = new Referee();
    Tuning tuning = Tuning.DEFAULT;
    long preferredLeader = 1;
    boolean outOfOrder;

    private final List<Long> members;
    private final List<CoreHost<M, A>> hosts = new ArrayList<>();
    private final long firstSlot;
    private final long[][] delays;
    private final long[][] cutSince;
    private final long[] fetchAt;
    private final long[] sequences;
    private final List<Flight<M>> flights = new ArrayList<>();
    private final List<Envelope<M>> sent = new ArrayList<>();
    private final Deque<Line> trace = new ArrayDeque<>();
    private Predicate<Envelope<M>> held = envelope -> false;
    private Predicate<Envelope<M>> lost = envelope -> false;
    private boolean catchesUp = true;
    private long lagCheckAt = CHECK_LAG_EVERY;
    private long prefixAtLagCheck;
    private long now;
    private int burstDepth;

    public CoreCluster(Algorithm<M, A> algorithm, int voters) {
        this(algorithm, voters, 0, 1, 1);
    }

    public CoreCluster(Algorithm<M, A> algorithm, int voters, int learners, long firstSlot, long seed) {
        this.algorithm = algorithm;
        this.firstSlot = firstSlot;
        members = LongStream.rangeClosed(1, voters + learners).boxed().toList();
        int size = members.size() + 1;
        delays = new long[size][size];
        cutSince = new long[size][size];
        for (long[] row : cutSince) Arrays.fill(row, Host.NEVER);
        fetchAt = new long[size];
        Arrays.fill(fetchAt, Host.NEVER);
        sequences = new long[size];
        SplittableRandom random = new SplittableRandom(seed);
        for (long member : members) {
            A initial = algorithm.begin(Voters.of(members.subList(0, voters)), firstSlot);
            hosts.add(new CoreHost<>(this, member, initial, firstSlot, random.split()));
        }
    }

    // Settings, which may also change during a run.

    public CoreCluster<M, A> tuning(Tuning value) {
        tuning = value;
        return this;
    }

    /** Member 1 unless set. */
    public CoreCluster<M, A> prefer(long leader) {
        preferredLeader = leader;
        return this;
    }

    public CoreCluster<M, A> commitOutOfOrder(boolean on) {
        outOfOrder = on;
        return this;
    }

    /** The one-way delay of every link. */
    public CoreCluster<M, A> linkDelay(Duration delay) {
        for (long from : members) members.forEach(to -> linkDelay(from, to, delay));
        return this;
    }

    public CoreCluster<M, A> linkDelay(long from, long to, Duration delay) {
        if (from != to) delays[(int) from][(int) to] = delay.toNanos();
        return this;
    }

    public CoreCluster<M, A> syncDelay(Duration delay) {
        members.forEach(member -> syncDelay(member, delay));
        return this;
    }

    public CoreCluster<M, A> syncDelay(long member, Duration delay) {
        host(member).syncDelay = delay.toNanos();
        return this;
    }

    /** While this is off, only {@link #catchUp} moves a prefix past its core. */
    public CoreCluster<M, A> automaticCatchUp(boolean on) {
        catchesUp = on;
        return this;
    }

    // Work.

    public CoreCluster<M, A> start() {
        return burst(() -> hosts.forEach(CoreHost::boot));
    }

    /** Makes a batch that holds the text, without proposing it. */
    public Batch batch(long origin, String text) {
        BatchId id = new BatchId(origin, 1, ++sequences[(int) origin]);
        return new Batch(id, text.getBytes(StandardCharsets.UTF_8));
    }

    public CoreCluster<M, A> propose(long member, String text) {
        return propose(member, batch(member, text));
    }

    public CoreCluster<M, A> propose(long member, String text, Buckets footprint) {
        Batch batch = batch(member, text);
        referee.proposed(batch);
        return act(
                member + " proposes " + batch + " on " + footprint,
                () -> host(member).propose(batch, footprint));
    }

    public CoreCluster<M, A> propose(long member, Batch batch) {
        referee.proposed(batch);
        return act(member + " proposes " + batch, () -> host(member).propose(batch));
    }

    /** Requests a read, and returns its id for {@link CoreHost#canRead}. */
    public long read(long member) {
        long id = host(member).requestRead();
        act(member + " requests read " + id, () -> {});
        return id;
    }

    /** Calls a core directly, as for a transfer of leadership or a change of voters. */
    public CoreCluster<M, A> on(long member, Consumer<Core<M>> call) {
        return act(member + " is called", () -> host(member).call(call));
    }

    /** Runs several steps with no flush between them. */
    public CoreCluster<M, A> burst(Runnable steps) {
        burstDepth++;
        steps.run();
        if (--burstDepth == 0) hosts.forEach(CoreHost::endBurst);
        return this;
    }

    // Messages. Those that a member sends to itself are in flight too, but no cut or loss touches them.

    public List<Envelope<M>> inFlight() {
        return flights.stream().map(Flight::envelope).toList();
    }

    /** Removes the chosen messages from the network, so that they can be delivered later, or repeatedly. */
    public List<Envelope<M>> take(Predicate<Envelope<M>> chosen) {
        return takeFlights(flight -> chosen.test(flight.envelope()));
    }

    /** Delivers the chosen messages that are in flight now, held or not, but none that they cause. */
    public CoreCluster<M, A> deliver(Predicate<Envelope<M>> chosen) {
        return deliver(take(chosen));
    }

    public CoreCluster<M, A> deliver(long from, long to) {
        return deliver(envelope -> envelope.between(from, to));
    }

    /** Delivers these, even over a link that is cut. */
    public CoreCluster<M, A> deliver(List<Envelope<M>> envelopes) {
        return burst(() -> {
            for (Envelope<M> envelope : envelopes) {
                note(envelope);
                host(envelope.to()).call(core -> core.receive(envelope.from(), envelope.message()));
            }
        });
    }

    /** Delivers the chosen messages, and leaves them in flight. */
    public CoreCluster<M, A> repeat(Predicate<Envelope<M>> chosen) {
        return deliver(inFlight().stream().filter(chosen).toList());
    }

    public CoreCluster<M, A> drop(Predicate<Envelope<M>> chosen) {
        take(chosen);
        return this;
    }

    /** Keeps the chosen messages in flight, present and future ones, until {@link #release} or {@link #heal}. */
    public CoreCluster<M, A> hold(Predicate<Envelope<M>> chosen) {
        held = held.or(chosen);
        return this;
    }

    /** Loses the chosen messages unnoticed, present and future ones, until {@link #release} or {@link #heal}. */
    public CoreCluster<M, A> lose(Predicate<Envelope<M>> chosen) {
        lost = lost.or(chosen);
        return drop(envelope -> !envelope.isLocal() && chosen.test(envelope));
    }

    /** Ends every {@link #hold} and {@link #lose}. */
    public CoreCluster<M, A> release() {
        held = envelope -> false;
        lost = envelope -> false;
        return this;
    }

    // Faults.

    /** Cuts one direction and loses what is on it. The receiver finds the sender unreachable a second later. */
    public CoreCluster<M, A> cut(long from, long to) {
        if (from == to || cutSince[(int) from][(int) to] != Host.NEVER) return this;
        note("cut " + from + "->" + to);
        cutSince[(int) from][(int) to] = now;
        return drop(envelope -> envelope.between(from, to));
    }

    public CoreCluster<M, A> disconnect(long one, long other) {
        return cut(one, other).cut(other, one);
    }

    public CoreCluster<M, A> isolate(long member) {
        members.forEach(other -> disconnect(member, other));
        return this;
    }

    public CoreCluster<M, A> connect(long one, long other) {
        cutSince[(int) one][(int) other] = Host.NEVER;
        cutSince[(int) other][(int) one] = Host.NEVER;
        return act("connect " + one + " and " + other, this::updateReachability);
    }

    /** Mends all links and disks, and releases all messages. Crashed members stay down. */
    public CoreCluster<M, A> heal() {
        for (long[] row : cutSince) Arrays.fill(row, Host.NEVER);
        members.forEach(this::resumeDisk);
        return release().act("heal", this::updateReachability);
    }

    /** Loses all unsynced writes. The others notice at once. What it has sent stays in flight. */
    public CoreCluster<M, A> crash(long member) {
        return crash(member, 0);
    }

    public CoreCluster<M, A> crash(long member, int unsyncedWritesKept) {
        host(member).crash(unsyncedWritesKept);
        drop(envelope -> envelope.between(member, member));
        return act(member + " crashes, keeping " + unsyncedWritesKept, this::updateReachability);
    }

    public CoreCluster<M, A> restart(long member) {
        return act(member + " restarts", () -> {
            host(member).boot();
            updateReachability();
        });
    }

    // Disks and catching up.

    public CoreCluster<M, A> sync(long member) {
        return sync(member, Integer.MAX_VALUE);
    }

    /** Makes the oldest unsynced writes durable. Each saved decision is one write too. */
    public CoreCluster<M, A> sync(long member, int writes) {
        return act(member + " syncs", () -> host(member).sync(writes));
    }

    /** From now on only {@link #sync} syncs it. */
    public CoreCluster<M, A> stallDisk(long member) {
        host(member).diskStalled = true;
        return this;
    }

    public CoreCluster<M, A> resumeDisk(long member) {
        host(member).diskStalled = false;
        return this;
    }

    /** Snapshots and trims the whole prefix, so that whoever catches up from here installs it and gets a new core. */
    public CoreCluster<M, A> compact(long member) {
        return act(member + " compacts", host(member)::compact);
    }

    public CoreCluster<M, A> catchUp(long member, long source) {
        return catchUp(member, source, Host.NEVER);
    }

    /** Copies the source's snapshot if need be, and then its decisions up to a slot. */
    public CoreCluster<M, A> catchUp(long member, long source, long lastSlot) {
        return act(member + " catches up from " + source, () -> host(member).catchUpFrom(host(source), lastSlot));
    }

    // Time.

    /** Nanoseconds since the start. Each member's clock has an offset of its own. */
    public long now() {
        return now;
    }

    /** Runs until no message, sync or fetch is under way, but for those held or stalled. Time moves only for delays. */
    public CoreCluster<M, A> settle() {
        run(() -> nextWork() == Host.NEVER && nextEvent() > now, Host.NEVER);
        return this;
    }

    public CoreCluster<M, A> advance(Duration time) {
        long end = now + time.toNanos();
        run(() -> false, end);
        now = end;
        return this;
    }

    /** Moves time with nothing running, as if every process stood still. */
    public CoreCluster<M, A> pause(Duration time) {
        now += time.toNanos();
        return this;
    }

    /** Runs until the condition holds, and fails if that takes longer than the limit. */
    public CoreCluster<M, A> runUntil(BooleanSupplier condition, Duration limit) {
        require(run(condition, now + limit.toNanos()), "no progress within " + limit, hosts);
        return this;
    }

    /** Moves time to a member's timer and fires that alone. */
    public CoreCluster<M, A> fireTimer(long member) {
        require(host(member).hasTimer(), "it has no timer", member);
        now = Math.max(now, host(member).wakeTime());
        return act(member + " wakes", host(member)::wake);
    }

    // What happened.

    public List<Long> members() {
        return members;
    }

    public CoreHost<M, A> host(long member) {
        return hosts.get((int) member - 1);
    }

    /** The member that this one takes for the leader. */
    public long leader(long member) {
        return host(member).core().leader();
    }

    /** The values in a member's prefix, by slot, but for empty ones. */
    public NavigableMap<Long, Value> log(long member) {
        return log(member, 0);
    }

    /** The part of {@link #log} that follows a slot. */
    public NavigableMap<Long, Value> log(long member, long afterSlot) {
        NavigableMap<Long, Value> log = new TreeMap<>();
        long end = host(member).prefix();
        Decisions.Step step = referee.decisions.after(Math.max(afterSlot, firstSlot - 1), end);
        for (; step != null; step = referee.decisions.after(step.slot(), end)) {
            if (!step.value().isEmpty()) log.put(step.slot(), step.value());
        }
        return log;
    }

    /** The texts of the batches in a member's prefix, each where it was first decided. */
    public List<String> applied(long member) {
        return log(member).values().stream()
                .flatMap(value -> value.batches().stream())
                .distinct()
                .map(batch -> new String(batch.body(), StandardCharsets.UTF_8))
                .toList();
    }

    /** Every message to another member since {@link #resetCounts}, delivered or not. */
    public List<Envelope<M>> sent() {
        return List.copyOf(sent);
    }

    /** The different messages of one kind among those that a member has {@link #sent}. */
    public <T> List<T> sentBy(long member, Class<T> kind) {
        return sent.stream()
                .filter(envelope -> envelope.from() == member && envelope.is(kind))
                .map(envelope -> kind.cast(envelope.message()))
                .distinct()
                .toList();
    }

    public long messages(Predicate<Envelope<M>> chosen) {
        return sent.stream().filter(chosen).count();
    }

    public long bytes(Predicate<Envelope<M>> chosen) {
        return sent.stream().filter(chosen).mapToLong(Envelope::bytes).sum();
    }

    public long syncs(long member) {
        return host(member).syncs;
    }

    /** How often all members together have counted an event, since the start. */
    public long events(String name) {
        return hosts.stream()
                .mapToLong(host -> host.events().getOrDefault(name, 0L))
                .sum();
    }

    /** Forgets the messages and syncs so far. */
    public CoreCluster<M, A> resetCounts() {
        sent.clear();
        hosts.forEach(host -> host.syncs = 0);
        return this;
    }

    /** The latest steps, and the state of each member. */
    public String trace() {
        return Stream.concat(
                        trace.stream().map(line -> "%10.3f ms  %s".formatted(line.time() / 1e6, line.what())),
                        hosts.stream().map(CoreHost::toString))
                .collect(Collectors.joining("\n"));
    }

    // What hosts need.

    void post(Envelope<M> envelope) {
        require(members.contains(envelope.to()), "a message to a stranger", envelope);
        if (!envelope.isLocal()) {
            sent.add(envelope);
            if (!carries(envelope.from(), envelope.to()) || lost.test(envelope)) return;
        }
        flights.add(new Flight<>(now + delays[(int) envelope.from()][(int) envelope.to()], envelope));
    }

    boolean carries(long from, long to) {
        return cutSince[(int) from][(int) to] == Host.NEVER;
    }

    boolean hears(long listener, long member) {
        if (listener == member) return true;
        // Before the start nobody is up, and the first to boot must not think the others dead.
        boolean up = host(member).isUp() || host(member).incarnation() == 0;
        return up && now - NOTICE_SILENCE < cutSince[(int) member][(int) listener];
    }

    long roundTrip(long one, long other) {
        return delays[(int) one][(int) other] + delays[(int) other][(int) one];
    }

    void fetchSoon(long member) {
        long source = bestSource(member);
        if (catchesUp && source != member) {
            fetchAt[(int) member] = Math.min(fetchAt[(int) member], now + roundTrip(member, source));
        }
    }

    private long bestSource(long member) {
        long best = member;
        for (long other : members) {
            boolean usable = host(other).isUp() && carries(member, other) && carries(other, member);
            if (usable && host(other).prefix() > host(best).prefix()) best = other;
        }
        return best;
    }

    private boolean run(BooleanSupplier done, long end) {
        for (int steps = 0; !done.getAsBoolean(); steps++) {
            require(steps < MAX_STEPS, "the cluster never comes to rest", hosts);
            long next = Math.max(now, nextEvent());
            if (next > end) return false;
            now = next;
            burst(this::runWhatIsDue);
        }
        return true;
    }

    private long nextWork() {
        long next = Host.NEVER;
        for (Flight<M> flight : flights) {
            if (flight.due() < next && !held.test(flight.envelope())) next = flight.due();
        }
        for (CoreHost<M, A> host : hosts) {
            next = Math.min(next, fetchAt[(int) host.self()]);
            if (!host.diskStalled) next = Math.min(next, host.syncDoneAt);
        }
        return next;
    }

    private long nextEvent() {
        long next = Math.min(nextWork(), lagCheckAt);
        for (CoreHost<M, A> host : hosts) next = Math.min(next, host.wakeTime());
        return next;
    }

    private void runWhatIsDue() {
        deliver(takeFlights(flight -> flight.due() <= now && !held.test(flight.envelope())));
        if (lagCheckAt <= now) checkLag();
        for (CoreHost<M, A> host : hosts) {
            long member = host.self();
            if (host.syncDoneAt <= now && !host.diskStalled) host.finishSync();
            if (host.wakeTime() <= now) act(member + " wakes", host::wake);
            if (fetchAt[(int) member] <= now) {
                fetchAt[(int) member] = Host.NEVER;
                if (host.isUp() && bestSource(member) != member) catchUp(member, bestSource(member));
            }
        }
    }

    /** The runtime's slow round: it notices silent links, and members that stay behind. */
    private void checkLag() {
        lagCheckAt = now + CHECK_LAG_EVERY;
        updateReachability();
        for (CoreHost<M, A> host : hosts) {
            if (host.prefix() < prefixAtLagCheck) fetchSoon(host.self());
        }
        prefixAtLagCheck = hosts.stream().mapToLong(CoreHost::prefix).max().orElseThrow();
    }

    private void updateReachability() {
        for (CoreHost<M, A> host : hosts) {
            for (long member : members) host.setReachable(member, hears(host.self(), member));
        }
    }

    private List<Envelope<M>> takeFlights(Predicate<Flight<M>> chosen) {
        List<Envelope<M>> taken = new ArrayList<>();
        flights.removeIf(flight -> chosen.test(flight) && taken.add(flight.envelope()));
        return taken;
    }

    private CoreCluster<M, A> act(String what, Runnable step) {
        note(what);
        return burst(step);
    }

    private void note(Object what) {
        if (trace.size() == TRACE_LINES) trace.remove();
        trace.add(new Line(now, what));
    }
}
