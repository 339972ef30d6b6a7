package io.hedgerow.internal.node;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Health;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.internal.client.ServedNode;
import io.hedgerow.internal.client.Whereabouts;
import io.hedgerow.internal.cluster.DeclaredGroups;
import io.hedgerow.internal.cluster.DirectoryCalls;
import io.hedgerow.internal.cluster.Founding;
import io.hedgerow.internal.cluster.HealthCheck;
import io.hedgerow.internal.cluster.HostedGroups;
import io.hedgerow.internal.cluster.LevelRaiser;
import io.hedgerow.internal.cluster.MembershipUpkeep;
import io.hedgerow.internal.cluster.PlacementUpkeep;
import io.hedgerow.internal.cluster.Placements;
import io.hedgerow.internal.cluster.WitnessBriefing;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.group.Replica;
import io.hedgerow.internal.group.ServedGroup;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.identity.IdentityKeeper;
import io.hedgerow.internal.identity.PeerMarks;
import io.hedgerow.internal.identity.RollbackGuard;
import io.hedgerow.internal.link.CertificateGuard;
import io.hedgerow.internal.link.Hello;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.link.Peer;
import io.hedgerow.internal.link.PeerGauges;
import io.hedgerow.internal.link.PeerTable;
import io.hedgerow.internal.node.NodeLinks.Memory;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shard.NodeParts;
import io.hedgerow.internal.shard.Shard;
import io.hedgerow.internal.shard.Shards;
import io.hedgerow.internal.shared.Calls;
import io.hedgerow.internal.shared.Capacity;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.internal.storage.Retention;
import io.hedgerow.internal.storage.SharedLog;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.spi.LogStore;
import io.hedgerow.spi.MetricsSink;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One member. It builds the parts, connects them, ticks them in order, and passes users' calls to them. Its state
 * belongs to the loop; the methods of {@link Node} are for any thread.
 */
public final class NodeRuntime implements ServedNode, RunningNode {
    private static final int TICKS_PER_LAG_SURVEY = 10;

    private final NodeSettings settings;
    private final Environment environment;
    private final Transport transport;
    private final DirectoryView directory = new DirectoryView();
    private final Lifecycle lifecycle;
    private final IdentityKeeper identity;
    private final SharedLog log;
    private final PeerGauges gauges;
    private final RollbackGuard guard;
    private final PeerMarks peerMarks;
    private final CertificateGuard certificates;
    private final Mesh mesh;
    private final Calls calls;
    private final Capacity capacity;
    private final Shards shards;
    private final HostedGroups groups;
    private final Retention retention;
    private final Bootstrap bootstrap;
    private final LevelRaiser raiser;
    private final MembershipUpkeep upkeep;
    private final WitnessBriefing briefing;
    private final PlacementUpkeep placing;
    private final Placements placements;
    private final DirectoryCalls directoryCalls;
    private final GroupAccess access;
    private final DeclaredGroups declared;
    private final HealthCheck health;
    private long ticks;

    private NodeRuntime(
            NodeSettings settings,
            Environment environment,
            LogStore store,
            Transport transport,
            StoredState stored,
            Function<Protocol, Algorithm<?, ?>> algorithms) {
        this.settings = settings;
        this.environment = environment;
        this.transport = transport;
        Loop loop = environment.loop();
        Executor files = environment.fileWorker();
        Limits limits = settings.limits();
        Turn turn = new Turn(loop);
        Meters meters = new Meters(settings.metrics());
        lifecycle = new Lifecycle(settings.name(), new Shutdown(), loop, environment.callbacks());
        identity = new IdentityKeeper(stored.identity(), loop, files, environment.disk(), lifecycle::storageFailed);
        peerMarks = new PeerMarks(stored.marks(), loop, files, environment.disk(), lifecycle::storageFailed);
        log = new SharedLog(environment, store, stored.nextRecord(), limits, meters, lifecycle::storageFailed);

        gauges = new PeerGauges(settings.metrics(), settings.name());
        Memory memory = new Memory(identity, peerMarks, directory, stored.seed(), log::durableRecord);
        NodeLinks links =
                new NodeLinks(new LinksOwner(), settings, environment, transport, memory, turn, meters, gauges);
        guard = links.guard;
        certificates = links.certificates;
        mesh = links.mesh;

        calls = new Calls(environment, limits.callTimeoutNanos(), log::whyLate);
        capacity = new Capacity(limits);
        shards = new Shards(new NodeParts(
                environment, settings, turn, mesh, guard, log, meters, capacity, algorithms, guard::nextIncarnation));
        turn.onEnd(mesh::flush);
        groups = new HostedGroups(
                new StoredGroups(stored.recovery(), shards, capacity.undecided, environment),
                shards,
                settings,
                directory,
                mesh.self(),
                loop,
                meters,
                stored.recovery().load(shards::journalOf, capacity.undecided, store),
                stored.snapshots());
        retention = new Retention(environment, log, limits, meters, shards.tenants());

        Founding founding = new Founding(settings, stored.seed());
        bootstrap = new Bootstrap(founding, identity, directory, mesh, groups, lifecycle, meters);
        raiser = new LevelRaiser(settings.newestLevel(), identity, directory, mesh, certificates);
        upkeep = new MembershipUpkeep(settings, directory, groups, mesh.peers(), raiser, guard, loop, meters);
        briefing = new WitnessBriefing(mesh, directory, groups);
        placing = new PlacementUpkeep(settings, directory, groups, mesh.peers(), loop, meters);
        placements = new Placements(directory, groups, gauges, mesh.self(), settings.repairAfterNanos());
        directoryCalls = newDirectoryCalls();
        access = new GroupAccess(settings, environment, directory, groups, mesh, directoryCalls::moveHome);
        directoryCalls.openWith(access::open);
        declared = new DeclaredGroups(settings.groups(), directoryCalls, loop, environment.callbacks());
        health = new HealthCheck(new Condition(), calls, loop, groups, declared, placements, limits.callTimeoutNanos());
    }

    /** Recovers on the calling thread, binds the port, and starts the node. If it throws, the caller closes the parts. */
    public static NodeRuntime start(NodeSettings settings, Environment environment, LogStore store, Transport transport)
            throws IOException {
        return start(settings, environment, store, transport, Algorithms::of);
    }

    /** Starts a node with other cores than the usual, such as ones that the simulator watches. */
    public static NodeRuntime start(
            NodeSettings settings,
            Environment environment,
            LogStore store,
            Transport transport,
            Function<Protocol, Algorithm<?, ?>> algorithms)
            throws IOException {
        // The port first, so that a node that cannot have it leaves its directory alone.
        AtomicReference<@Nullable NodeRuntime> started = new AtomicReference<>();
        transport.listen(settings.listenAddress(), connection -> {
            NodeRuntime node = started.get();
            return node != null ? node.mesh.open(connection, null) : Mesh.refuse(connection, environment.loop());
        });
        NodeRuntime node = new NodeRuntime(
                settings, environment, store, transport, StoredState.open(settings, environment, store), algorithms);
        environment.loop().fuse().onBlown(node.lifecycle::crashed);
        environment.loop().execute(() -> {
            started.set(node);
            node.begin();
        });
        return node;
    }

    @Override
    public String name() {
        return settings.name();
    }

    @Override
    public CompletableFuture<Void> ready() {
        return lifecycle.ready.copy();
    }

    @Override
    public CompletableFuture<Group> createGroup(String name, GroupOptions options) {
        return directoryCalls.createGroup(name, options);
    }

    @Override
    public CompletableFuture<Group> group(String name) {
        return declared.open(name);
    }

    @Override
    public CompletableFuture<Void> deleteGroup(String name) {
        return directoryCalls.deleteGroup(Names.checkGroup(name));
    }

    @Override
    public CompletableFuture<Void> skipCommand(String group, long position) {
        return directoryCalls.skipCommand(group, position);
    }

    @Override
    public Map<String, Long> backup(OutputStream out, Consistency consistency) throws IOException {
        try {
            List<Definition> saved = environment.await(directoryCalls.definitionsAt(consistency));
            return Backup.write(access.backupSources(saved, consistency), pinnedLevel(), out);
        } catch (CompletionException e) {
            throw new IOException(Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
        }
    }

    @Override
    public List<String> groups() {
        if (!directory.isReplayed()) return List.of();
        return directory.groups().stream().map(Definition::name).toList();
    }

    @Override
    public Cluster cluster() {
        return directoryCalls;
    }

    @Override
    public CompletableFuture<Health> health() {
        return health.check();
    }

    @Override
    public CompletableFuture<Void> stopped() {
        return lifecycle.stopped.copy();
    }

    @Override
    public CompletableFuture<Void> stop() {
        return lifecycle.requestStop();
    }

    @Override
    public void close() {
        lifecycle.close(transport, environment);
    }

    /** Only the simulator may ask, since this looks into every shard. */
    @Override
    public boolean isSettled() {
        return lifecycle.isReady()
                && guard.mayReportProgress()
                && directory.membership().retiring().isEmpty()
                && log.isSynced()
                && directory.groups().stream()
                        .allMatch(group -> group.assignment().isSettled())
                && groups.hasNothingToDrop()
                && groups.replicas().stream().allMatch(Replica::isSettled);
    }

    @Override
    public @Nullable ServedGroup userGroup(long id) {
        return access.open(id);
    }

    @Override
    public Whereabouts whereabouts() {
        return access;
    }

    @Override
    public Map<String, String> clientAddresses() {
        Map<String, String> addresses = new TreeMap<>();
        for (Peer peer : mesh.peers().all()) {
            if (peer.isReachable() && directory.membership().seatOf(peer.storageId()) != null) {
                addresses.put(peer.name(), peer.hello().clientAddress());
            }
        }
        addresses.put(name(), settings.clientAddress());
        addresses.values().removeIf(String::isEmpty);
        return addresses;
    }

    /** The format level that this member's directory is tied to, from the first step of a raise on. For any thread. */
    @Override
    public int pinnedLevel() {
        return identity.current().level();
    }

    @Override
    public CertificateGuard certificates() {
        return certificates;
    }

    @Override
    public int newestLevel() {
        return settings.newestLevel();
    }

    private DirectoryCalls newDirectoryCalls() {
        return new DirectoryCalls(
                lifecycle,
                settings,
                calls,
                environment.loop()::nanoTime,
                environment.callbacks(),
                directory,
                groups,
                gauges,
                raiser,
                mesh,
                placements);
    }

    private void begin() {
        MetricsSink metrics = settings.metrics();
        metrics.gauge("hedgerow.log.bytes", log::sizeBytes);
        capacity.addGauges(metrics);
        raiser.addGauges(metrics);
        health.addGauges(metrics);
        access.relay.addGauges(metrics);
        access.serve(this);
        placements.addGauges(metrics);
        lifecycle.ready.thenRun(declared::start);
        bootstrap.begin();
        tick();
    }

    /** The links go first, so that every later part acts on who is reachable now. */
    private void tick() {
        if (lifecycle.isStopping()) return;
        environment.loop().schedule(Ticks.NANOS, this::tick);
        mesh.tick();
        guard.tick();
        shards.updateOutlook();
        certificates.tick();
        bootstrap.tick();
        if (identity.current().isRunning()) raiser.tick();
        // The rest acts on the membership, which until the replay is older than what this member once knew.
        if (!directory.isReplayed()) return;
        Membership membership = directory.membership();
        if (membership.retired().containsKey(mesh.self())) lifecycle.leave(Membership.WHY_RETIRED);
        bootstrap.checkReady();
        upkeep.tick();
        briefing.tick();
        placing.tick();
        peerMarks.tick(membership.retired().keySet());
        if (guard.doubt() != Trust.NO_DOUBT && groups.isClearedOf(guard.doubt())) {
            guard.clear();
            shards.updateOutlook();
            mesh.identityChanged();
        }
        // Trimming while some group has no replica to speak for its records could discard that group's votes.
        if (groups.ownsWholeLog()) retention.tick();
        // The next start needs the addresses before it has read the directory.
        if (!membership.addresses().equals(identity.current().addresses())) {
            identity.change(identity.current().knowing(membership.addresses()), () -> {});
        }
        if (++ticks % TICKS_PER_LAG_SURVEY == 0) surveyLag();
    }

    private void surveyLag() {
        shards.ask(NodeRuntime::greatestLags, byShard -> {
            for (Peer peer : mesh.peers().all()) {
                peer.showLag(byShard.stream()
                        .mapToLong(lags -> lags.getOrDefault(peer.storageId(), 0L))
                        .max()
                        .orElse(0));
            }
        });
    }

    /** By member; each replica is asked only about those of its own group. */
    private static Map<Long, Long> greatestLags(Shard shard) {
        Map<Long, Long> lags = new HashMap<>();
        for (Replica replica : shard.replicas()) {
            Configuration current = replica.lastConfiguration();
            for (List<Long> members : List.of(current.voters().all(), current.learners())) {
                for (Long member : members) lags.merge(member, replica.lagOf(member), Math::max);
            }
        }
        return lags;
    }

    private final class Shutdown implements Lifecycle.Parts {
        @Override
        public CompletableFuture<Void> close(String message) {
            calls.stop(message);
            declared.stop(message);
            access.relay.stop(message);
            groups.stop();
            CompletableFuture<Void> groupsClosed = shards.stop(message);
            mesh.close();
            return CompletableFuture.allOf(groupsClosed, peerMarks.close());
        }

        @Override
        public CompletableFuture<Void> abandon(String message) {
            calls.stop(message);
            declared.stop(message);
            access.relay.abandon(message);
            groups.stop();
            return CompletableFuture.allOf(shards.abandon(message), log.abandon());
        }
    }

    private final class Condition implements HealthCheck.NodeState {
        @Override
        public String whyNotReady() {
            return bootstrap.whyNotReady();
        }

        @Override
        public String obstacle() {
            return log.obstacle();
        }

        @Override
        public long longestRoundTrip() {
            PeerTable peers = mesh.peers();
            return peers.reachable().stream().mapToLong(peers::roundTrip).max().orElse(0);
        }
    }

    private final class LinksOwner implements NodeLinks.Owner {
        @Override
        public void doubted() {
            shards.updateOutlook();
            shards.tellAll(Replica::trustChanged);
            mesh.reconnect();
        }

        @Override
        public void mayVote() {
            shards.updateOutlook();
            shards.tellAll(Replica::trustChanged);
        }

        @Override
        public void metForeignCluster(Hello other) {
            bootstrap.metForeignCluster(other);
        }

        @Override
        public void greeted() {
            bootstrap.advance();
        }

        @Override
        public void dismissed(String why) {
            lifecycle.leave(why);
        }

        @Override
        public void reachabilityChanged(long member) {
            shards.reachabilityChanged(member);
        }

        @Override
        public void admitted() {
            shards.updateOutlook();
        }

        @Override
        public void groupMessage(long from, long group, Decoder in) {
            shards.deliver(from, group, in);
        }

        @Override
        public long syncNanos() {
            return log.syncNanos();
        }

        @Override
        public long timeOfDayMicros() {
            return environment.timeOfDayMicros();
        }
    }
}
