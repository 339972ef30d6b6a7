package io.hedgerow.sim;

import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.client.ClientPort;
import io.hedgerow.internal.node.Backup;
import io.hedgerow.internal.node.NodeRuntime;
import io.hedgerow.internal.node.RunningNode;
import io.hedgerow.internal.node.WitnessNode;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.wal.SegmentedLog;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.sim.hardware.Computer;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.sim.hardware.NodeThread;
import io.hedgerow.sim.internal.world.ProcessDeath;
import io.hedgerow.sim.internal.world.SimulatedComputer;
import io.hedgerow.sim.internal.world.SimulatedProcess;
import io.hedgerow.sim.internal.world.Tap;
import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One computer of a {@link SimulatedCluster}, and the node that runs on it, if one does. */
public final class SimulatedMember {
    private record Instance(String group, StateMachine machine) {}

    private final SimulatedCluster cluster;
    final SimulatedComputer computer;
    private final Meters meters;
    private final List<Instance> instances = new ArrayList<>();
    private String nodeName;
    private String address;
    private List<SimulatedMember> peers = List.of();
    private boolean joining;
    private String clusterToken = "";
    private String zone = "";
    private boolean witness;
    private int newestLevel = Levels.NEWEST;
    private int starts;
    private boolean refused;
    private @Nullable SimulatedProcess process;
    private @Nullable RunningNode node;
    private @Nullable Throwable stopCause;

    SimulatedMember(SimulatedCluster cluster, SimulatedComputer computer) {
        this.cluster = cluster;
        this.computer = computer;
        this.meters = new Meters(event -> cluster.happened(this, event));
        this.nodeName = computer.name();
        this.address = computer.name() + ":7000";
    }

    public String name() {
        return computer.name();
    }

    public String address() {
        return address;
    }

    /** Its processor, clock and network interface. */
    public Computer computer() {
        return computer;
    }

    public Disk disk() {
        return computer.disk();
    }

    /** Where remote clients reach it, if the cluster {@linkplain SimulatedCluster#serveClients serves} any. */
    public String clientAddress() {
        return name() + ":80";
    }

    public Meters meters() {
        return meters;
    }

    /** From its next start, gives the node these founders, at the addresses that they have then. */
    public SimulatedMember founders(List<SimulatedMember> founders) {
        peers = List.copyOf(founders);
        joining = false;
        return this;
    }

    /** From its next start, has the node join through these members, at the addresses that they have then. */
    public SimulatedMember join(List<SimulatedMember> members) {
        peers = List.copyOf(members);
        joining = true;
        return this;
    }

    /** From its next start, has the node listen at another address. */
    public SimulatedMember moveTo(String newAddress) {
        address = newAddress;
        return this;
    }

    /** From its next start, gives the node another name than the computer's, such as one that is in use already. */
    public SimulatedMember runAs(String name) {
        nodeName = name;
        return this;
    }

    /** From its next start, gives the node this cluster token; none unless set. */
    public SimulatedMember clusterToken(String token) {
        clusterToken = token;
        return this;
    }

    /** From its next start, puts the node in this zone; empty for none. */
    public SimulatedMember zone(String name) {
        if (!name.isEmpty()) Names.checkZone(name);
        zone = name;
        return this;
    }

    public String zone() {
        return zone;
    }

    /** From its next start, has the node run as a witness, or not. */
    public SimulatedMember witness(boolean asWitness) {
        witness = asWitness;
        return this;
    }

    public boolean isWitness() {
        return witness;
    }

    /** From its next start, has the node stand for a release that knows no format level above this one. */
    public SimulatedMember newestLevel(int level) {
        newestLevel = level;
        return this;
    }

    public int newestLevel() {
        return newestLevel;
    }

    SimulatedMember imitate(SimulatedMember original) {
        nodeName = original.nodeName;
        peers = original.peers.stream()
                .map(peer -> peer == original ? this : peer)
                .toList();
        joining = original.joining;
        clusterToken = original.clusterToken;
        zone = original.zone;
        witness = original.witness;
        newestLevel = original.newestLevel;
        return this;
    }

    /** Prepares the empty disk from a {@linkplain Node#backup backup}, as {@code Hedgerow.restore} does. */
    public Map<String, Long> restore(InputStream backup) throws IOException {
        if (isRunning()) throw new IllegalStateException(name() + " is running");
        SimulatedProcess tool = new SimulatedProcess(computer, cluster.network, ++starts);
        try {
            return Backup.unpack(backup, tool.disk(), cluster.nanoTime() / 1000);
        } finally {
            tool.kill();
        }
    }

    /**
     * Starts a node on whatever the disk holds. No time passes, so it is not yet {@linkplain Node#ready ready}.
     *
     * @throws UncheckedIOException if the node refuses to start
     */
    public SimulatedMember start() {
        if (isRunning()) throw new IllegalStateException(name() + " is running already");
        if (process != null) process.kill();
        cluster.note(name(), "starts");
        instances.clear();
        stopCause = null;
        refused = false;
        SimulatedProcess started = new SimulatedProcess(computer, cluster.network, ++starts);
        process = started;
        try {
            Tap tap = computer.newTap();
            computer.disk().tapWith(tap);
            RunningNode running = witness
                    ? WitnessNode.start(nodeSettings(started), started, started.transport())
                    : startWithLog(started, tap);
            node = running;
            running.stopped().whenComplete((nothing, cause) -> stopped(running, cause));
        } catch (ProcessDeath interrupted) {
            cluster.note(name(), "died while starting");
        } catch (IOException refusal) {
            cluster.note(name(), "refuses to start: " + refusal.getMessage());
            started.kill();
            stopCause = refusal;
            refused = true;
            throw new UncheckedIOException(refusal.getMessage(), refusal);
        }
        return this;
    }

    private NodeRuntime startWithLog(SimulatedProcess on, Tap tap) throws IOException {
        LogStore log = new SegmentedLog(
                on.disk(),
                cluster.settings.segmentBytes,
                on.background(),
                on.random().nextLong());
        NodeRuntime running = NodeRuntime.start(nodeSettings(on), on, tap.around(log), on.transport(), tap::algorithm);
        if (cluster.servesClients) serveClients(running, on);
        return running;
    }

    private void serveClients(NodeRuntime running, SimulatedProcess on) throws IOException {
        int maxCommandBytes = cluster.settings.options.limits().maxCommandBytes();
        new ClientPort(on.transport(), clientAddress(), on.loop(), maxCommandBytes).serve(running, true);
    }

    private NodeSettings nodeSettings(SimulatedProcess on) {
        ClusterBuilder settings = cluster.settings;
        Map<String, String> addresses = new LinkedHashMap<>();
        for (SimulatedMember peer : peers) addresses.put(peer.nodeName, peer.address);
        Map<String, Function<String, StateMachine>> machines = new LinkedHashMap<>();
        settings.machines.forEach((name, factory) -> machines.put(name, group -> {
            StateMachine machine = factory.apply(this, group);
            instances.add(0, new Instance(group, machine));
            return settings.compareReplies ? cluster.replies.compared(name(), group, machine) : machine;
        }));
        return new NodeSettings(
                nodeName,
                address,
                address,
                cluster.servesClients ? clientAddress() : "",
                addresses,
                joining,
                machines,
                settings.options.groups(),
                settings.options.protectedGroups(),
                settings.options.limits(),
                settings.options.tuning(),
                settings.sharding.apply(on.random()),
                settings.options.replaceAfterNanos(),
                clusterToken,
                newestLevel,
                meters,
                zone,
                witness,
                settings.options.repairAfterNanos());
    }

    private void stopped(Node stopped, @Nullable Throwable cause) {
        if (node != stopped) return;
        node = null;
        stopCause = cause instanceof CompletionException ? cause.getCause() : cause;
        cluster.note(name(), stopCause == null ? "has stopped" : "has stopped itself: " + stopCause);
    }

    /** Cuts the power. Unsynced writes may be lost or torn, and the others find out only by the silence. */
    public SimulatedMember crash() {
        cluster.note(name(), "loses power");
        node = null;
        if (process != null) process.cutPower();
        return this;
    }

    /** Kills the process. Its connections close at once, and its unsynced writes survive unless the power fails later. */
    public SimulatedMember kill() {
        cluster.note(name(), "is killed");
        node = null;
        if (process != null) process.kill();
        return this;
    }

    /** Closes the node in good order, letting time pass until it has stopped. */
    public SimulatedMember stop() {
        cluster.note(name(), "is closed");
        RunningNode closing = Objects.requireNonNull(node, "no node is running");
        cluster.await(closing.stop());
        closing.close();
        return this;
    }

    /** Cuts the power, and starts again at once. */
    public SimulatedMember restart() {
        return crash().start();
    }

    /** Cuts the power, and replaces the disk by an empty one. */
    public SimulatedMember wipe() {
        crash().disk().wipe();
        return this;
    }

    /** Stops all of the node's threads while its clock runs on, as a long pause of the JVM does. */
    public SimulatedMember freeze() {
        cluster.note(name(), "freezes");
        if (process != null) process.setFrozen(true);
        return this;
    }

    public SimulatedMember thaw() {
        if (process != null && process.isFrozen()) {
            cluster.note(name(), "thaws");
            process.setFrozen(false);
        }
        return this;
    }

    /**
     * Throws an {@link OutOfMemoryError} in the middle of a coming step of the running node: from a call that one of its
     * threads makes on the clock, the disk, the network or another thread, or on {@link SimulatedCluster#mayThrow}.
     *
     * @param calls 1 for the next one
     */
    public SimulatedMember throwError(NodeThread thread, int calls) {
        if (process != null) process.throwError(thread, calls);
        return this;
    }

    public SimulatedMember callOffErrors() {
        if (process != null) process.callOffErrors();
        return this;
    }

    /** Whether a node has started here, and has neither died nor stopped. It may be frozen. */
    public boolean isRunning() {
        return node != null;
    }

    public boolean isFrozen() {
        return isRunning() && process != null && process.isFrozen();
    }

    /** A test of whether the process that runs now has been killed or lost its power since. */
    public BooleanSupplier deathWatch() {
        SimulatedProcess watched = Objects.requireNonNull(process, "no process has been started");
        return watched::isDead;
    }

    /** Why the last node stopped itself or refused to start, if it did. */
    public Optional<Throwable> stopCause() {
        return Optional.ofNullable(stopCause);
    }

    /** Whether the {@link #stopCause} arose before the node had started. */
    public boolean refusedToStart() {
        return refused;
    }

    /** Whether the node runs, and each of its groups, the directory included, serves with the intended members. */
    public boolean isSettled() {
        return node != null && node.isSettled();
    }

    /**
     * The running node. Each start makes a new one. Its {@code backup} lets time pass. Its {@code close} would block: use {@link #stop}.
     */
    public Node node() {
        if (node == null) throw new IllegalStateException(name() + " is not running", stopCause);
        return node;
    }

    /** Opens a group on the running node, letting time pass if need be. */
    public Group group(String name) {
        return cluster.await(node().group(name));
    }

    /** The newest instance of a group's state machine of this type, to look inside. */
    public <T extends StateMachine> T stateMachine(String group, Class<T> type) {
        for (Instance instance : instances) {
            if (instance.group.equals(group) && type.isInstance(instance.machine)) return type.cast(instance.machine);
        }
        throw new IllegalStateException(name() + " has made no " + type.getSimpleName() + " for group " + group);
    }

    @Override
    public String toString() {
        return name();
    }
}
