package io.hedgerow.sim;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.settings.Bounds;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.settings.NodeOptions;
import io.hedgerow.internal.settings.Sharding;
import io.hedgerow.sim.hardware.Computer;
import io.hedgerow.sim.hardware.Link;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Describes a {@link SimulatedCluster}. The nodes' settings mean what they do on {@link io.hedgerow.NodeBuilder}, with
 * the same defaults and the same valid ranges.
 */
public final class ClusterBuilder {
    final long seed;
    final NodeOptions options = new NodeOptions();
    final Map<String, BiFunction<SimulatedMember, String, StateMachine>> machines = new LinkedHashMap<>();
    List<String> founders = List.of("a", "b", "c");
    List<String> zones = List.of();
    String witness = "";
    int hosts;
    Consumer<Link> eachLink = link -> {};
    Consumer<Computer> eachComputer = computer -> {};
    int segmentBytes = 256 << 10;
    long maxSteps = Long.MAX_VALUE;
    boolean compareReplies;
    Function<RandomGenerator, Sharding> sharding = random -> Sharding.ONE;

    @Nullable
    Consumer<String> trace;

    ClusterBuilder(long seed) {
        this.seed = seed;
    }

    /** Names the founders: a, b and c unless set. */
    public ClusterBuilder members(String... names) {
        Names.checkMembers(List.of(names));
        if (Set.copyOf(List.of(names)).size() != names.length) {
            throw new IllegalArgumentException("a cluster needs distinct members: " + List.of(names));
        }
        founders = List.of(names);
        return this;
    }

    /** Has this many founders, from 1 to 26, named a, b, c and so on. */
    public ClusterBuilder members(int count) {
        if (count < 1 || count > 26) throw new IllegalArgumentException("members must be from 1 to 26: " + count);
        return members(IntStream.range(0, count)
                .mapToObj(i -> Character.toString('a' + i))
                .toArray(String[]::new));
    }

    /** Deals these zones out in turn to the founders, the hosts and later members. The witness gets none. */
    public ClusterBuilder zones(String... names) {
        zones = List.of(names);
        zones.forEach(Names::checkZone);
        return this;
    }

    /** Has one more founder, of this name, which is the cluster's {@linkplain Member.Role#WITNESS witness}. */
    public ClusterBuilder witness(String name) {
        Names.checkMembers(List.of(name));
        witness = name;
        return this;
    }

    /** Has {@link #start} add this many {@linkplain Member.Role#HOST hosts}, named h1, h2 and so on. */
    public ClusterBuilder hosts(int count) {
        if (count < 0) throw new IllegalArgumentException("hosts must not be negative: " + count);
        hosts = count;
        return this;
    }

    public ClusterBuilder stateMachine(String name, Supplier<? extends StateMachine> factory) {
        return stateMachine(name, (member, group) -> factory.get());
    }

    /** Registers a state machine whose factory is told the member and the group's name. */
    public ClusterBuilder stateMachine(String name, BiFunction<SimulatedMember, String, StateMachine> factory) {
        Names.registerMachine(machines, name, factory);
        return this;
    }

    /** Declares a group on every member, and registers its one state machine under the same name. */
    public ClusterBuilder group(String name, Supplier<? extends StateMachine> factory) {
        return stateMachine(name, factory).group(name, GroupOptions.of(name));
    }

    public ClusterBuilder group(String name, GroupOptions groupOptions) {
        options.group(name, groupOptions);
        return this;
    }

    /** Sets up every link, those of members added later included. */
    public ClusterBuilder eachLink(Consumer<Link> setUp) {
        eachLink = eachLink.andThen(setUp);
        return this;
    }

    /** Sets up every computer, those of members added later included. */
    public ClusterBuilder eachComputer(Consumer<Computer> setUp) {
        eachComputer = eachComputer.andThen(setUp);
        return this;
    }

    /**
     * Fails the run if two instances of a state machine answer the command at one position differently, which shows
     * that it is not deterministic. It keeps a hash of every reply, and a deleted group's name must not be used again.
     */
    public ClusterBuilder compareReplies() {
        compareReplies = true;
        return this;
    }

    /** Fails the run after this many {@linkplain SimulatedCluster#steps steps}, in case nodes keep busy for ever. */
    public ClusterBuilder maxSteps(long steps) {
        maxSteps = steps;
        return this;
    }

    /** Passes on a line for each fault and each event that a node counts. */
    public ClusterBuilder trace(Consumer<String> lines) {
        trace = lines;
        return this;
    }

    /**
     * From here on, accepts a {@link #memoryBudget}, {@link #catchUpBytesPerSecond} and {@link #replaceAfter} below the
     * minimums of a real node, and a budget too small for two of the largest commands. A short run can then reach
     * overload, slow transfers and replacements.
     */
    public ClusterBuilder allowTinyLimits() {
        options.allowTinyLimits();
        return this;
    }

    public ClusterBuilder callTimeout(Duration timeout) {
        options.callTimeout(timeout);
        return this;
    }

    public Duration callTimeout() {
        return Duration.ofNanos(options.limits().callTimeoutNanos());
    }

    public ClusterBuilder memoryBudget(long bytes) {
        options.memoryBudget(bytes);
        return this;
    }

    public ClusterBuilder maxCommandBytes(int bytes) {
        options.maxCommandBytes(bytes);
        return this;
    }

    public ClusterBuilder batchLimits(int commands, int bytes) {
        options.batchLimits(commands, bytes);
        return this;
    }

    public ClusterBuilder snapshotAfterBytes(long bytes) {
        options.snapshotAfterBytes(bytes);
        return this;
    }

    public ClusterBuilder retention(long commands, Duration age, long bytes) {
        options.retention(commands, age, bytes);
        return this;
    }

    public ClusterBuilder eventRetention(long bytes) {
        options.eventRetention(bytes);
        return this;
    }

    /** How fast a member fetches snapshots, and what one catch-up message carries on a short link. */
    public ClusterBuilder catchUp(long bytesPerSecond, int bytesPerMessage) {
        options.chunkBytes(bytesPerMessage);
        return catchUpBytesPerSecond(bytesPerSecond);
    }

    public ClusterBuilder catchUpBytesPerSecond(long bytes) {
        options.catchUpBytesPerSecond(bytes);
        return this;
    }

    /** Over how many loops each node spreads its groups; 1 unless set. */
    public ClusterBuilder shards(int count) {
        Sharding fixed = new Sharding(count, 0);
        sharding = random -> fixed;
        return this;
    }

    /** Has each start of a node draw its number of shards, up to this many, and which of them gets the first group. */
    public ClusterBuilder randomShards(int most) {
        Bounds.within("shards", most, 1, Sharding.MAX_SHARDS);
        sharding = random -> {
            int count = 1 + random.nextInt(most);
            return new Sharding(count, random.nextInt(count));
        };
        return this;
    }

    /** How many batches the groups of one loop may have in flight together, so that a few groups can fill it. */
    public ClusterBuilder loopBatches(int batches) {
        options.loopBatches(batches);
        return this;
    }

    public ClusterBuilder hedgingDelay(Duration delay) {
        options.hedgingDelay(delay);
        return this;
    }

    public ClusterBuilder electionTimeout(Duration timeout) {
        options.electionTimeout(timeout);
        return this;
    }

    public ClusterBuilder agreeOnIds(boolean enabled) {
        options.agreeOnIds(enabled);
        return this;
    }

    /** How long a member must be unheard before an empty node of its name takes its place. */
    public ClusterBuilder replaceAfter(Duration grace) {
        options.replaceAfter(grace);
        return this;
    }

    /** How long a member must be unheard before its replicas of placed groups are rebuilt elsewhere. */
    public ClusterBuilder repairAfter(Duration silence) {
        options.repairAfter(silence);
        return this;
    }

    /** The size of the log's files: 256 KiB unless set, far below a real node's, since they are held in memory. */
    public ClusterBuilder segmentBytes(int bytes) {
        segmentBytes = bytes;
        return this;
    }

    /** Makes the cluster with no member started, for scripts about founding. */
    public SimulatedCluster build() {
        options.check(machines.keySet());
        return new SimulatedCluster(this);
    }

    /** Starts every founder, adds the hosts, and runs until all are ready. */
    public SimulatedCluster start() {
        SimulatedCluster cluster = build().startAll();
        cluster.addHosts(hosts);
        return cluster;
    }
}
