package io.hedgerow.internal.node;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.group.Calls;
import io.hedgerow.internal.group.Capacity;
import io.hedgerow.internal.group.Definition;
import io.hedgerow.internal.group.GroupHandle;
import io.hedgerow.internal.group.Journal;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.group.Meters;
import io.hedgerow.internal.group.Replica;
import io.hedgerow.internal.group.Retention;
import io.hedgerow.internal.group.Services;
import io.hedgerow.internal.group.Trust;
import io.hedgerow.internal.group.Turn;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.spi.LogStore;
import io.hedgerow.spi.MetricsSink;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One member: it wires the parts together, keeps their time, and stops them. Its state belongs to the loop. */
public final class NodeRuntime implements Node {
    private static final Logger LOG = LoggerFactory.getLogger(NodeRuntime.class);
    static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final int TICKS_PER_LAG_SURVEY = 10;
    private static final long CLOSE_SECONDS = 5;
    static final String REMOVED = "it has been removed from the cluster, or replaced; its data is untouched";

    private final NodeSettings settings;
    private final Environment environment;
    private final Transport transport;
    private final IdentityKeeper identity;
    private final Founding founding;
    private final PeerGauges gauges;
    private final RollbackGuard guard;
    private final Witness witness;
    private final Doorkeeper doorkeeper;
    private final Mesh mesh;
    private final Services services;
    private final Catalog catalog;
    private final LevelRaiser raiser;
    private final Steward steward;
    private final Retention retention;
    private final DirectoryCalls directory;
    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final CompletableFuture<Void> quiescent = new CompletableFuture<>();
    private final Object closing = new Object();
    private volatile long clusterId;
    private long ticks;
    private boolean isReady;
    private boolean removed;
    private boolean stopping;

    private NodeRuntime(
            NodeSettings settings,
            Environment environment,
            LogStore store,
            Transport transport,
            Storage storage,
            Function<Protocol, Algorithm<?, ?>> algorithms) {
        this.settings = settings;
        this.environment = environment;
        this.transport = transport;
        identity = new IdentityKeeper(environment, storage.identity(), this::storageFailed);
        founding = new Founding(settings, storage.seed());
        Limits limits = settings.limits();
        Turn turn = new Turn(environment.loop());
        Meters meters = new Meters(settings.metrics());
        // The journal's flush comes first in a turn, so that this member's sync runs beside the others'.
        Journal journal =
                new Journal(environment, store, storage.nextRecord(), limits, turn, meters, this::storageFailed);
        gauges = new PeerGauges(settings.metrics());
        guard = new RollbackGuard(new GuardOwner(), identity, this::peer, environment.random(), meters);
        witness = new Witness(environment, storage.marks(), this::storageFailed);
        Testimony testimony = new Testimony(witness, guard, journal::durableRecord);
        mesh = new Mesh(
                new MeshOwner(), settings, founding, environment.loop(), turn, meters, transport, gauges, testimony);
        turn.onEnd(mesh::flush);
        Calls calls = new Calls(environment, limits.callTimeoutNanos(), journal::whyLate);
        services = new Services(
                environment,
                limits,
                settings.tuning(),
                mesh,
                guard,
                journal,
                turn,
                meters,
                new Capacity(limits),
                calls,
                algorithms,
                guard::nextIncarnation);
        catalog = new Catalog(
                services, settings, storage.recovery(), storage.recovery().load(services, store), storage.snapshots());
        doorkeeper = new Doorkeeper(
                settings.peers(), identity::current, catalog::membership, () -> pinnedLevel() >= Levels.SECOND, meters);
        raiser = new LevelRaiser(settings.newestLevel(), identity, catalog, mesh, doorkeeper);
        steward = new Steward(settings, services, catalog, mesh, raiser);
        retention = new Retention(services, catalog::replicas);
        directory = new DirectoryCalls(this, settings, services, catalog, gauges, raiser, mesh);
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
            return node != null ? node.mesh.open(connection, null) : Link.refusing(connection, environment.loop());
        });
        NodeRuntime node = new NodeRuntime(
                settings, environment, store, transport, Storage.open(settings, environment, store), algorithms);
        environment.loop().fuse().onBlown(node::crashed);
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
        return ready.copy();
    }

    @Override
    public CompletableFuture<Group> createGroup(String name, GroupOptions options) {
        return directory.createGroup(name, options);
    }

    @Override
    public CompletableFuture<Group> group(String name) {
        return directory.group(name);
    }

    @Override
    public CompletableFuture<Void> deleteGroup(String name) {
        return directory.deleteGroup(Names.checkGroup(name));
    }

    @Override
    public CompletableFuture<Void> skipCommand(String group, long position) {
        return directory.skipCommand(group, position);
    }

    @Override
    public Map<String, Long> backup(OutputStream out, Consistency consistency) throws IOException {
        List<LocalGroup> groups;
        try {
            groups = environment.await(directory.groupsAt(consistency));
            if (consistency != Consistency.STALE)
                groups.forEach(group -> environment.await(group.handle().barrier(consistency)));
        } catch (CompletionException e) {
            throw new IOException(Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
        }
        return Backup.write(groups, pinnedLevel(), out);
    }

    @Override
    public List<String> groups() {
        return catalog.usersGroups().stream()
                .map(group -> group.definition().name())
                .toList();
    }

    @Override
    public Cluster cluster() {
        return directory;
    }

    @Override
    public CompletableFuture<Void> stopped() {
        return stopped.copy();
    }

    /** Stops the node without waiting. The future completes once the log and the state machines are closed. */
    public CompletableFuture<Void> stop() {
        environment.loop().execute(() -> stop("it was closed", null));
        return quiescent.copy();
    }

    @Override
    public void close() {
        synchronized (closing) {
            if (!quiescent.isDone()) stop();
            // A state machine that is stuck must not keep the port and the directory for ever.
            quiescent.completeOnTimeout(null, CLOSE_SECONDS, TimeUnit.SECONDS).join();
            try {
                transport.close();
            } catch (IOException e) {
                LOG.warn("Could not close the transport", e);
            }
            environment.close();
        }
        stopped.complete(null);
    }

    /** Whether no change of members and no repair is under way here, and all is saved. Called on the loop. */
    public boolean isSettled() {
        return isReady
                && guard.doubt() == Trust.NO_DOUBT
                && catalog.membership().retiring().isEmpty()
                && services.journal().isSynced()
                && catalog.replicas().stream().allMatch(Replica::isSettled);
    }

    /** The user's group with this id, if this node has it. Called on the loop. */
    public @Nullable GroupHandle userGroup(long id) {
        LocalGroup group = id == Definition.DIRECTORY ? null : catalog.byId(id);
        return group == null ? null : group.handle();
    }

    /** The client ports of this node and of the members that it reaches, by name. Called on the loop. */
    public Map<String, String> clientAddresses() {
        Map<String, String> addresses = new TreeMap<>();
        for (Peer peer : mesh.peers()) {
            if (peer.reachable && catalog.membership().seatOf(peer.storageId) != null) {
                addresses.put(peer.name, peer.clientAddress);
            }
        }
        addresses.put(name(), settings.clientAddress());
        addresses.values().removeIf(String::isEmpty);
        return addresses;
    }

    /** The format level that this member's directory is tied to, from the first step of a raise on. For any thread. */
    public int pinnedLevel() {
        return identity.current().level();
    }

    /** Belongs to the loop. */
    public Doorkeeper doorkeeper() {
        return doorkeeper;
    }

    public int newestLevel() {
        return settings.newestLevel();
    }

    long clusterId() {
        return clusterId;
    }

    boolean isReady() {
        return isReady;
    }

    boolean wasRemoved() {
        return removed;
    }

    private @Nullable Peer peer(long member) {
        return mesh.peer(member);
    }

    private void begin() {
        MetricsSink metrics = settings.metrics();
        metrics.gauge("hedgerow.log.bytes", services.journal()::sizeBytes);
        services.capacity().addGauges(metrics);
        raiser.addGauges(metrics);
        if (identity.current().isRunning()) startGroups(Map.of());
        tick();
    }

    private void tick() {
        if (stopping) return;
        environment.loop().schedule(TICK_NANOS, this::tick);
        mesh.tick();
        guard.tick();
        doorkeeper.tick();
        founding.tick();
        advanceFounding();
        if (identity.current().isRunning()) raiser.tick();
        if (!catalog.isOpen()) return;
        Membership membership = catalog.membership();
        if (membership.retired().containsKey(mesh.self())) leave(REMOVED);
        checkReady();
        steward.tick();
        witness.tick(membership.retired().keySet());
        if (guard.doubt() != Trust.NO_DOUBT && catalog.isClearedOf(guard.doubt())) {
            guard.clear();
            mesh.identityChanged();
        }
        if (catalog.ownsWholeLog()) retention.tick();
        if (!membership.addresses().equals(identity.current().addresses())) {
            identity.change(identity.current().knowing(membership.addresses()), planted -> {});
        }
        if (++ticks % TICKS_PER_LAG_SURVEY == 0) surveyLag();
    }

    private void advanceFounding() {
        Identity current = identity.current();
        if (stopping || current.isRunning()) return;
        Identity next = founding.next(current, mesh.greetings(true), mesh.greetings(false));
        if (next.phase() == current.phase()) return;
        identity.change(next, planted -> {
            if (stopping) return;
            if (next.phase() == Phase.RENOUNCED) services.meters().count("founding.renounced");
            if (next.isRunning()) startGroups(planted);
            mesh.identityChanged();
            advanceFounding();
        });
    }

    private void startGroups(Map<Long, List<Long>> planted) {
        Roster roster = identity.current().roster();
        clusterId = roster.clusterId();
        LOG.info("'{}' runs in {}", name(), roster.describeCluster());
        catalog.start(roster, planted, this::checkReady);
    }

    private void checkReady() {
        if (isReady || catalog.membership().seatOf(mesh.self()) == null) return;
        isReady = true;
        environment.callbacks().execute(() -> ready.complete(null));
    }

    private void surveyLag() {
        List<Replica> replicas = catalog.replicas();
        for (Peer peer : mesh.peers()) {
            long slots = 0;
            for (Replica replica : replicas) slots = Math.max(slots, replica.lagOf(peer.storageId));
            gauges.updateLag(peer, slots);
        }
    }

    /** Stops a moment later, so that a call by which this member removed itself can still succeed. */
    private void leave(String why) {
        if (removed) return;
        removed = true;
        environment.loop().schedule(TICK_NANOS, () -> stopForGood(why));
    }

    private void stopForGood(String why) {
        stop(why, new IllegalStateException("'" + name() + "' stopped: " + why));
    }

    private void storageFailed(Exception cause) {
        String why = "its storage failed (" + cause
                + "); once the disk is sound, start it again to recover from what was saved";
        stop(why, new IOException("'" + name() + "' stopped: " + why, cause));
    }

    /** Ends the calls after a step was cut short. Nothing more is saved or sent, and this may be run again. */
    private void crashed(Throwable cause) {
        String message = "'" + name() + "' stopped: " + Fuse.explain(cause);
        try {
            LOG.error("{}", message, cause);
            services.calls().stop(message);
            CompletableFuture.allOf(catalog.stop(message), services.journal().abandon())
                    .thenRun(() -> quiescent.complete(null));
        } finally {
            announceStop(message, new IllegalStateException(message, cause));
        }
    }

    private void stop(String why, @Nullable Exception failure) {
        if (stopping) return;
        stopping = true;
        String message = "'" + name() + "' stopped: " + why;
        if (failure != null) LOG.error("{}", message);
        services.calls().stop(message);
        CompletableFuture<Void> machinesClosed = catalog.stop(message);
        mesh.close();
        CompletableFuture.allOf(machinesClosed, services.journal().close(), witness.close())
                .thenRun(() -> quiescent.complete(null));
        announceStop(message, failure);
    }

    private void announceStop(String message, @Nullable Exception failure) {
        environment.callbacks().execute(() -> {
            ready.completeExceptionally(new RejectedException(RejectedException.Reason.STOPPED, message));
            if (failure != null) stopped.completeExceptionally(failure);
        });
    }

    private final class GuardOwner implements RollbackGuard.Owner {
        @Override
        public void doubted() {
            catalog.replicas().forEach(Replica::trustChanged);
            mesh.reconnect();
        }

        @Override
        public boolean isInTouchWith(String member) {
            return Stream.concat(mesh.greetings(true).stream(), mesh.greetings(false).stream())
                    .anyMatch(hello -> hello.isRunning() && hello.name().equals(member));
        }

        @Override
        public void mayVote() {
            catalog.replicas().forEach(Replica::trustChanged);
        }
    }

    private final class MeshOwner implements Mesh.Owner {
        @Override
        public Identity identity() {
            return identity.current();
        }

        @Override
        public Membership membership() {
            return catalog.membership();
        }

        @Override
        public int agreedLevel() {
            return catalog.level();
        }

        @Override
        public boolean lists(Hello other) {
            return membership().seatFor(other.name(), other.address()) != null
                    || (!catalog.isOpen() && identity.current().addresses().containsKey(other.name()));
        }

        @Override
        public Hello.Standing standing(boolean admitted) {
            List<String> objections = admitted ? raiser.objections() : List.of();
            return new Hello.Standing(
                    identity.current().token(), guard.run(), guard.doubt() != Trust.NO_DOUBT, objections);
        }

        @Override
        public boolean admits(Link link, Hello hello) {
            return doorkeeper.admits(link, hello, link.certificate());
        }

        @Override
        public void greeted() {
            advanceFounding();
        }

        /** A sole founder on an empty disk founds anew if no member of its first cluster calls in time. */
        @Override
        public void metForeignCluster(Hello other) {
            boolean alone = identity.current().roster().isSoleFounder(name())
                    && membership().seats().size() == 1;
            if (alone && other.roster().isSoleFounder(name()) && !other.name().equals(name())) {
                stopForGood("it founded a cluster of its own, but '" + other.name() + "' at " + other.address()
                        + " lists it in " + other.roster().describeCluster()
                        + "; move its new data aside and have it join that one");
            }
        }

        @Override
        public void dismissed(String why) {
            leave(why);
        }

        @Override
        public void reachabilityChanged(long member) {
            for (Replica replica : catalog.replicas()) replica.reachabilityChanged(member);
        }

        @Override
        public void groupMessage(long from, long group, Decoder in) {
            LocalGroup local = catalog.byId(group);
            if (local != null) local.replica().receive(from, in);
        }

        @Override
        public long syncNanos() {
            return services.journal().syncNanos();
        }
    }
}
