package io.hedgerow.sim;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.sim.hardware.Link;
import io.hedgerow.sim.internal.world.Network;
import io.hedgerow.sim.internal.world.SimulatedComputer;
import io.hedgerow.sim.internal.world.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/**
 * Whole nodes on simulated computers, all on the calling thread. Time passes only inside {@link #await}, {@link
 * #runFor} and {@link #runUntil}, so waiting for one of a node's futures in any other way fails the run. The same seed and script give the same
 * run, to the nanosecond.
 *
 * <pre>{@code
 * SimulatedCluster cluster = SimulatedCluster.withSeed(1).stateMachine("counter", Counter::new).start();
 * cluster.createGroup("visits", GroupOptions.of("counter"));
 * cluster.await(cluster.member("a").group("visits").submit(add));
 * cluster.member("a").crash();
 * Result seen = cluster.await(cluster.member("b").group("visits").query(get));
 * }</pre>
 */
public final class SimulatedCluster {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    final ClusterBuilder settings;
    final Timeline timeline;
    final Network network;
    final Replies replies;
    boolean servesClients;
    private int zonesDealt;
    private int hostsMade;
    private final Map<String, SimulatedComputer> computers = new LinkedHashMap<>();
    private final Map<String, SimulatedMember> members = new LinkedHashMap<>();
    private final List<BiConsumer<SimulatedMember, String>> eventListeners = new ArrayList<>();

    SimulatedCluster(ClusterBuilder settings) {
        this.settings = settings;
        timeline = new Timeline(settings.seed, settings.trace);
        timeline.limitSteps(settings.maxSteps);
        network = new Network(settings.eachLink);
        replies = new Replies(timeline);
        for (String name : settings.founders) newMember(name);
        if (!settings.witness.isEmpty()) newWitness(settings.witness);
        for (SimulatedMember founder : members.values()) founder.founders(members());
    }

    public static ClusterBuilder withSeed(long seed) {
        return new ClusterBuilder(seed);
    }

    public SimulatedMember member(String name) {
        SimulatedMember member = members.get(name);
        if (member == null) throw new IllegalArgumentException("no member " + name + " among " + members.keySet());
        return member;
    }

    /** Everyone that was ever made, running or not, oldest first. */
    public List<SimulatedMember> members() {
        return List.copyOf(members.values());
    }

    /** Makes a computer whose node, once started, asks to join. Admit it with {@link Cluster#add}. */
    public SimulatedMember newMember(String name) {
        List<String> zones = settings.zones;
        return enlist(name).zone(zones.isEmpty() ? "" : zones.get(zonesDealt++ % zones.size()));
    }

    /** The same for a node that runs as a {@linkplain Member.Role#WITNESS witness}. */
    public SimulatedMember newWitness(String name) {
        return enlist(name).witness(true);
    }

    /** Has a running voter admit a new member, starts that, and runs until it is ready. */
    public SimulatedMember add(SimulatedMember member, Member.Role role) {
        admit(List.of(member), role);
        return member;
    }

    /** Makes, admits and starts hosts, named on from h1, and runs until all are ready. */
    public List<SimulatedMember> addHosts(int count) {
        List<SimulatedMember> hosts = new ArrayList<>();
        for (int left = count; left > 0; left--) hosts.add(newMember("h" + ++hostsMade));
        admit(hosts, Member.Role.HOST);
        return hosts;
    }

    private void admit(List<SimulatedMember> newcomers, Member.Role role) {
        if (newcomers.isEmpty()) return;
        List<SimulatedMember> voters =
                members().stream().filter(SimulatedCluster::isRunningVoter).toList();
        if (voters.isEmpty()) throw new IllegalStateException("no voter is running");
        Cluster admin = voters.get(0).node().cluster();
        for (SimulatedMember each : newcomers) await(admin.add(each.name(), each.address(), role));
        for (SimulatedMember each : newcomers) each.join(voters).start();
        for (SimulatedMember each : newcomers) await(each.node().ready());
    }

    private static boolean isRunningVoter(SimulatedMember member) {
        if (!member.isRunning() || member.isFrozen() || member.isWitness()) return false;
        Node node = member.node();
        return node.ready().isDone()
                && node.cluster().members().stream()
                        .anyMatch(listed -> listed.name().equals(node.name()) && listed.role() == Member.Role.VOTER);
    }

    private SimulatedMember enlist(String name) {
        SimulatedMember member = new SimulatedMember(this, newComputer(name)).join(members());
        members.put(name, member);
        return member;
    }

    /**
     * Makes a computer that holds a copy of a member's directory, and whose node, once started, has that member's name
     * and flags, at an address of its own.
     */
    public SimulatedMember cloneOf(SimulatedMember original, Disk.Copy copy, String name) {
        SimulatedMember clone = enlist(name).imitate(original);
        clone.disk().putBack(copy);
        return clone;
    }

    /** Gives every member, from its next start, a port for remote clients that takes every call. */
    public SimulatedCluster serveClients() {
        servesClients = true;
        return this;
    }

    /**
     * Starts a remote client that is told of these members, and finds the others by itself.
     *
     * @throws IllegalStateException unless {@link #serveClients} has been called
     */
    public SimulatedClient newClient(String name, List<SimulatedMember> told, Duration callTimeout) {
        if (!servesClients) throw new IllegalStateException("call serveClients before the members start");
        List<String> addresses =
                told.stream().map(SimulatedMember::clientAddress).toList();
        return new SimulatedClient(this, newComputer(name), addresses, callTimeout);
    }

    private SimulatedComputer newComputer(String name) {
        if (computers.containsKey(name)) throw new IllegalArgumentException("the name " + name + " is taken already");
        SimulatedComputer computer = new SimulatedComputer(timeline, name);
        settings.eachComputer.accept(computer);
        computers.put(name, computer);
        return computer;
    }

    private SimulatedComputer computer(String name) {
        SimulatedComputer computer = computers.get(name);
        if (computer == null) throw new IllegalArgumentException("no " + name + " among " + computers.keySet());
        return computer;
    }

    /** Starts every member that is not running, and runs until all are ready. */
    public SimulatedCluster startAll() {
        for (SimulatedMember member : members()) {
            if (!member.isRunning()) member.start();
        }
        for (SimulatedMember member : members()) await(member.node().ready());
        return this;
    }

    /** Creates a group, and runs until every running member but the witness has opened it. */
    public void createGroup(String name, GroupOptions options) {
        for (SimulatedMember member : members()) {
            if (member.isRunning() && !member.isWitness()) await(member.node().createGroup(name, options));
        }
    }

    /** The path from one member or client to another; the way back is a link of its own. */
    public Link link(String from, String to) {
        return network.link(computer(from), computer(to));
    }

    /** Blocks both links between two members. */
    public SimulatedCluster cut(String one, String other) {
        note(one, "is cut from " + other);
        link(one, other).block();
        link(other, one).block();
        return this;
    }

    /** Blocks all links between these members and the rest. */
    public SimulatedCluster isolate(String... names) {
        List<String> side = List.of(names);
        note("net", "isolates " + side);
        for (String inside : side) {
            for (String outside : members.keySet()) {
                if (side.contains(outside)) continue;
                link(inside, outside).block();
                link(outside, inside).block();
            }
        }
        return this;
    }

    /** Unblocks every link. */
    public SimulatedCluster heal() {
        note("net", "heals");
        network.links().forEach(Link::unblock);
        return this;
    }

    /** Simulated nanoseconds since the start, by the true clock that no node can see. */
    public long nanoTime() {
        return timeline.now();
    }

    /** The true time of day, which every computer shows unless it is given an error. A run begins in 2030. */
    public Instant timeOfDay() {
        return Instant.EPOCH.plus(timeline.timeOfDayMicros(), ChronoUnit.MICROS);
    }

    /** Runs an action later, outside any node. It may make calls and inject faults, but not let time pass. */
    public void schedule(Duration delay, Runnable action) {
        timeline.after(delay.toNanos(), action);
    }

    /** For a state machine to call: makes the thread that runs it take this much simulated time. */
    public void spend(Duration time) {
        timeline.spend(time.toNanos());
    }

    /** For a state machine to call: a place where an {@linkplain SimulatedMember#throwError error} may be thrown. */
    public void mayThrow() {
        timeline.mayThrow("in a state machine");
    }

    public SimulatedCluster runFor(Duration time) {
        tryRunUntil(() -> false, time);
        return this;
    }

    /**
     * Runs until the condition holds. It is tested after every event.
     *
     * @throws AssertionError if it does not within a simulated minute
     */
    public SimulatedCluster runUntil(BooleanSupplier condition) {
        if (tryRunUntil(condition, PATIENCE)) return this;
        throw new AssertionError("still waiting after a simulated minute, with seed " + settings.seed);
    }

    /** Runs until the condition holds or the time is up, and returns whether it holds. */
    public boolean tryRunUntil(BooleanSupplier condition, Duration atMost) {
        long deadline = timeline.now() + atMost.toNanos();
        while (!condition.getAsBoolean()) {
            if (!timeline.step(deadline)) return condition.getAsBoolean();
        }
        return true;
    }

    /**
     * Runs until the future ends, and returns its result or throws its exception, unwrapped. The futures of a node that
     * has crashed never end.
     *
     * @throws AssertionError if it does not end within a simulated minute
     */
    public <T> T await(CompletableFuture<T> future) {
        runUntil(future::isDone);
        try {
            return future.join();
        } catch (CompletionException wrapper) {
            throw wrapper.getCause() instanceof RuntimeException cause ? cause : wrapper;
        }
    }

    /** A random stream for the script's own use, fixed by the seed and the name. */
    public SplittableRandom random(String name) {
        return timeline.random("script " + name);
    }

    /** Tells the listener of each event that a node counts, from inside that node: to act on it, {@link #schedule}. */
    public void onEvent(BiConsumer<SimulatedMember, String> listener) {
        eventListeners.add(listener);
    }

    /** How often each event has happened, on all members together. */
    public NavigableMap<String, Long> events() {
        NavigableMap<String, Long> sums = new TreeMap<>();
        for (SimulatedMember member : members.values()) {
            member.meters().events().forEach((event, count) -> sums.merge(event, count, Long::sum));
        }
        return sums;
    }

    /** Whether there is a trace; ask before building a costly note. */
    public boolean tracing() {
        return timeline.tracing();
    }

    /** Adds a line to the trace. */
    public void note(String who, String what) {
        timeline.note(who, what);
    }

    /** How many thread turns, timers and arrivals have been simulated. */
    public long steps() {
        return timeline.steps();
    }

    /** A hash of the run so far. If it differs between two runs of a seed, something is not deterministic. */
    public long fingerprint() {
        return timeline.fingerprint();
    }

    void happened(SimulatedMember member, String event) {
        note(member.name(), event);
        for (int i = 0; i < eventListeners.size(); i++) eventListeners.get(i).accept(member, event);
    }
}
