package io.hedgerow;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.api.StateMachine;
import io.hedgerow.api.Tls;
import io.hedgerow.internal.settings.Names;
import io.hedgerow.internal.settings.NodeOptions;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.settings.Sharding;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.spi.LogStore;
import io.hedgerow.spi.MetricsSink;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Describes one member and starts it. It needs a {@link #dataDir}, and {@link #founders} or {@link #join}; all else has
 * a safe default. The same description serves the first start and every later one.
 */
public final class NodeBuilder {
    private final String name;
    private final NodeOptions options = new NodeOptions();
    private final Map<String, Function<String, StateMachine>> machines = new TreeMap<>();
    private final Ports ports = new Ports();
    private Map<String, String> peers = Map.of();
    private Sharding sharding = Sharding.forProcessors(Runtime.getRuntime().availableProcessors());
    private boolean joining;
    private String clusterToken = "";
    private int newestLevel = Levels.NEWEST;
    private @Nullable Path dataDir;
    private @Nullable String listen;
    private @Nullable String advertise;
    private @Nullable LogStore logStore;
    private Transport.@Nullable Factory transport;
    private MetricsSink metrics = MetricsSink.NONE;

    NodeBuilder(String name) {
        this.name = Names.checkMember(name);
    }

    /**
     * Where this member alone keeps its identity, log and snapshots. It is created if need be, and other users lose
     * their access to it.
     */
    public NodeBuilder dataDir(Path directory) {
        dataDir = directory;
        return this;
    }

    /**
     * The cluster's first members, this one among them, by name and {@code host:port}. A cluster is founded once all of
     * them are up and empty. A founder that later starts empty joins that cluster again, and never founds a second.
     */
    public NodeBuilder founders(Map<String, String> addresses) {
        if (!addresses.containsKey(name)) {
            throw new IllegalArgumentException(
                    "the founders " + new TreeSet<>(addresses.keySet()) + " do not include '" + name + "'");
        }
        return peers(addresses, false);
    }

    /** Some members of a running cluster, to which this one has been or will be {@linkplain io.hedgerow.api.Cluster#add added}. */
    public NodeBuilder join(Map<String, String> addresses) {
        return peers(addresses, true);
    }

    /**
     * Any text that tells this cluster from others whose members have the same names, such as {@code "staging"}. An empty
     * node founds or joins a cluster only with members that have the same token; one that {@linkplain #join joins} may
     * leave it out. A member keeps the token with which it first ran.
     */
    public NodeBuilder clusterToken(String token) {
        clusterToken = token;
        return this;
    }

    /**
     * Labels the members that may fail together with this one, such as those of a rack or a data centre. Placed groups are
     * spread over zones, and a group can have one as its {@linkplain GroupOptions#withHome home}. It takes effect at format
     * level 2.
     */
    public NodeBuilder zone(String zone) {
        options.zone(zone);
        return this;
    }

    /**
     * Makes this node the cluster's {@linkplain io.hedgerow.api.Member.Role#WITNESS witness}. It is listed among the
     * founders like any other, or added in that role. It holds no group and takes no call on one.
     */
    public NodeBuilder witness() {
        options.witness();
        return this;
    }

    /** The {@code host:port} to bind. By default it is the one advertised. */
    public NodeBuilder listen(String address) {
        listen = Names.checkAddress(address);
        return this;
    }

    /** A further {@code host:port} at which to accept other members. It may be repeated. */
    public NodeBuilder alsoListen(String address) {
        ports.furtherPeerAddresses.add(Names.checkAddress(address));
        return this;
    }

    /** Where other members reach this one. By default it is its address among the founders, or the one that it binds. */
    public NodeBuilder advertise(String address) {
        advertise = Names.checkAddress(address);
        return this;
    }

    /** Registers a kind of state machine. Every member must register the kinds that the cluster's groups use. */
    public NodeBuilder stateMachine(String kind, Supplier<? extends StateMachine> factory) {
        return stateMachinePerGroup(kind, group -> factory.get());
    }

    /** Registers a kind of state machine whose factory is given the name of the group. */
    public NodeBuilder stateMachinePerGroup(String kind, Function<String, ? extends StateMachine> factory) {
        Names.registerMachine(machines, kind, factory::apply);
        return this;
    }

    /**
     * Declares a QuePaxa group, and registers its one state machine under the same name.
     *
     * @see #group(String, GroupOptions)
     */
    public NodeBuilder group(String groupName, Supplier<? extends StateMachine> factory) {
        return stateMachine(groupName, factory).group(groupName, GroupOptions.of(groupName));
    }

    /**
     * Declares a group. After each start the node creates it unless it exists, whenever the founders have met and a majority
     * is up. {@link Node#group} waits for that.
     */
    public NodeBuilder group(String groupName, GroupOptions groupOptions) {
        options.group(groupName, groupOptions);
        return this;
    }

    /**
     * Protects a group that the cluster has from its founding on. This member refuses to delete it, whoever asks. If a member
     * without this setting has deleted it, this one refuses to create it again, from format level 2. The cluster keeps no
     * names of deleted groups, so it takes a missing one for deleted once any group has been.
     *
     * @param contents what the group holds, for the refusals to name, such as {@code "the accounts"}
     */
    public NodeBuilder protectGroup(String groupName, String contents) {
        options.protectGroup(groupName, contents);
        return this;
    }

    /**
     * Has members prove who they are and encrypt all that they send. A certificate opens the peer port if a trusted
     * authority signed it and it names a listed member's host, or has an {@linkplain #allowCertificateName allowed
     * name}. A cluster at format level 1 only {@linkplain io.hedgerow.api.FormatLevel reports} those that do not.
     */
    public NodeBuilder tls(Tls files) {
        ports.tls = files;
        return this;
    }

    /**
     * Lets ports without TLS listen, and this member dial, beyond loopback. Whoever can reach such a port can read and
     * change all data, so by default the node refuses to.
     */
    public NodeBuilder allowPlaintext() {
        ports.plaintextAllowed = true;
        return this;
    }

    /** Also opens the peer port and the admin port to trusted certificates with this common name. It may be repeated. */
    public NodeBuilder allowCertificateName(String commonName) {
        ports.allowCommonName(commonName);
        return this;
    }

    /** As {@link #allowCertificateName}, for certificates that name this host or IP address. */
    public NodeBuilder allowCertificateHost(String host) {
        ports.allowHost(host);
        return this;
    }

    /**
     * Makes the {@linkplain #allowCertificateName allowed names} the only ones that the peer port and the admin port
     * accept, at every format level. The members' own certificates must then have one.
     */
    public NodeBuilder requireAllowedCertificates() {
        ports.allowedNamesRequired = true;
        return this;
    }

    /**
     * Serves {@linkplain Hedgerow#client remote clients} and the {@code status} command at this {@code host:port}; by
     * default there is no such port. It is for using, creating and inspecting groups; all else needs the
     * {@link #adminPort}.
     */
    public NodeBuilder clientPort(String address) {
        ports.clientListen = Names.checkAddress(address);
        return this;
    }

    /** Lets every client of the client port also change members, delete and steer groups, and take backups. */
    public NodeBuilder allowClientsToAdminister() {
        ports.clientsAdminister = true;
        return this;
    }

    /** Where clients are told to reach the client port. By default it is where that binds, or this member's own host. */
    public NodeBuilder advertiseToClients(String address) {
        ports.clientAdvertise = Names.checkAddress(address);
        return this;
    }

    /** Mutual TLS for the client port. By default it uses the files given to {@link #tls}, if any. */
    public NodeBuilder clientTls(Tls files) {
        ports.clientTls = files;
        return this;
    }

    /**
     * Takes every call of a client at this {@code host:port}, those of the {@code admin} command among them. With TLS it
     * accepts only the names that the {@linkplain #tls peer port} does.
     */
    public NodeBuilder adminPort(String address) {
        ports.adminListen = Names.checkAddress(address);
        return this;
    }

    /** Mutual TLS for the admin port. By default it uses the files given to {@link #tls}, if any. */
    public NodeBuilder adminTls(Tls files) {
        ports.adminTls = files;
        return this;
    }

    /**
     * Has the admin port give nothing but status for as long as there is a reason, with which other calls are refused. It is
     * asked before each of those, on one of the node's threads, and must be quick.
     */
    public NodeBuilder refuseAdminCalls(Supplier<Optional<String>> reason) {
        ports.adminRefusal = reason;
        return this;
    }

    public NodeBuilder metrics(MetricsSink sink) {
        metrics = sink;
        return this;
    }

    /** How long a call may take before its future fails; 10 s by default. It plays no part in consensus. */
    public NodeBuilder callTimeout(Duration timeout) {
        options.callTimeout(timeout);
        return this;
    }

    /**
     * What unfinished calls may hold together before more are rejected; 64 MiB by default. The node's queues toward the
     * disk and the state machines are bounded by as much again.
     */
    public NodeBuilder memoryBudget(long bytes) {
        options.memoryBudget(bytes);
        return this;
    }

    /** The size of the largest command or query; 4 MiB by default and 16 MiB at most. */
    public NodeBuilder maxCommandBytes(int bytes) {
        options.maxCommandBytes(bytes);
        return this;
    }

    /** The most that one batch holds; 16,384 commands and 1 MiB by default. A larger command travels alone. */
    public NodeBuilder batchLimits(int commands, int bytes) {
        options.batchLimits(commands, bytes);
        return this;
    }

    /** How much a group logs between snapshots; 64 MiB by default, or eight times its last snapshot if that is more. */
    public NodeBuilder snapshotAfterBytes(long bytes) {
        options.snapshotAfterBytes(bytes);
        return this;
    }

    /**
     * The log's oldest part is trimmed when any of these is passed, but never past a durable snapshot. The defaults are
     * ten million commands, 72 hours and 512 MiB, for all groups together. Age counts from the node's start at most.
     */
    public NodeBuilder retention(long commands, Duration age, long bytes) {
        options.retention(commands, age, bytes);
        return this;
    }

    /**
     * How much of their latest {@linkplain io.hedgerow.api.ApplyContext#publish events} the groups keep for subscribers, at
     * their size plus 80 bytes; 32 MiB by default. It is divided evenly among the groups that publish.
     */
    public NodeBuilder eventRetention(long bytes) {
        options.eventRetention(bytes);
        return this;
    }

    /** How fast this member fetches snapshots from others; 100 MiB a second by default. */
    public NodeBuilder catchUpBytesPerSecond(long bytes) {
        options.catchUpBytesPerSecond(bytes);
        return this;
    }

    /** How long a member must be unheard before an empty node of its name takes its place; 3 s by default. */
    public NodeBuilder replaceAfter(Duration silence) {
        options.replaceAfter(silence);
        return this;
    }

    /**
     * How long a member must be unheard before its replicas of {@linkplain GroupOptions#withReplicas placed} groups are
     * rebuilt elsewhere; 5 minutes by default, so that a restart moves nothing. Give every voter the same.
     */
    public NodeBuilder repairAfter(Duration silence) {
        options.repairAfter(silence);
        return this;
    }

    /** Fixes QuePaxa's hedging delay, which it otherwise measures. Any value is safe and live, zero included. */
    public NodeBuilder hedgingDelay(Duration delay) {
        options.hedgingDelay(delay);
        return this;
    }

    /**
     * How long every protocol but QuePaxa waits for a silent member; 1 s by default. QuePaxa uses it only to repeat a
     * read whose messages were lost.
     */
    public NodeBuilder electionTimeout(Duration timeout) {
        options.electionTimeout(timeout);
        return this;
    }

    /** Whether members spread their own large batches so that QuePaxa's leader sends only ids; true by default. */
    public NodeBuilder agreeOnIds(boolean enabled) {
        options.agreeOnIds(enabled);
        return this;
    }

    /**
     * Over how many threads the groups are spread, from 1 to 64. By default it is half of the processors, and at most 16.
     * A thread starts only when a group falls to it. The number may differ between members and between starts.
     */
    public NodeBuilder shards(int count) {
        sharding = new Sharding(count, 0);
        return this;
    }

    /** Keeps the log in this store, which the node closes, and not in the data directory. */
    public NodeBuilder logStore(LogStore store) {
        logStore = store;
        return this;
    }

    /** Reaches other members through this transport, and not over TCP. */
    public NodeBuilder transport(Transport.Factory factory) {
        transport = factory;
        return this;
    }

    /**
     * Reads the data directory, binds the port and starts the node. It does not wait for other members.
     *
     * @throws IOException if the port or the directory is in use, the directory is not this member's, or an address is
     *     beyond loopback with neither {@link #tls} nor {@link #allowPlaintext}
     */
    public Node start() throws IOException {
        if (dataDir == null) throw new IllegalStateException("'" + name + "' needs a dataDir");
        if (ports.tls != null && transport != null)
            throw new IllegalStateException("tls applies only to the built-in transport");
        ports.check();
        return Wiring.start(settings(), dataDir, ports, logStore, transport);
    }

    /** Offers no format level above this one, as an older release would. It is for tests. */
    NodeBuilder newestLevel(int level) {
        newestLevel = level;
        return this;
    }

    private NodeSettings settings() throws IOException {
        if (peers.isEmpty()) throw new IllegalStateException("'" + name + "' needs founders, or members to join");
        String advertised = advertise != null ? advertise : peers.getOrDefault(name, listen);
        if (advertised == null) throw new IllegalStateException("'" + name + "' needs an address to listen on");
        options.check(machines.keySet());
        return new NodeSettings(
                name,
                Objects.requireNonNullElse(listen, advertised),
                advertised,
                ports.clientAddress(advertised),
                peers,
                joining,
                new TreeMap<>(machines),
                options.groups(),
                options.protectedGroups(),
                options.limits(),
                options.tuning(),
                sharding,
                options.replaceAfterNanos(),
                clusterToken,
                newestLevel,
                metrics,
                options.zone(),
                options.isWitness(),
                options.repairAfterNanos());
    }

    private NodeBuilder peers(Map<String, String> addresses, boolean onlyJoin) {
        Names.checkMembers(addresses.keySet());
        addresses.values().forEach(Names::checkAddress);
        if (Set.copyOf(addresses.values()).size() != addresses.size()) {
            throw new IllegalArgumentException("two members have the same address: " + new TreeMap<>(addresses));
        }
        peers = new TreeMap<>(addresses);
        joining = onlyJoin;
        return this;
    }
}
