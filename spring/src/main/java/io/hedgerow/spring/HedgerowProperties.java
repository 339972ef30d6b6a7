package io.hedgerow.spring;

import io.hedgerow.api.Protocol;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code hedgerow.*} settings. One that is absent has the default of {@link io.hedgerow.NodeBuilder}, and one that is
 * misspelt keeps the application from starting.
 *
 * @param enabled Whether to run a node.
 * @param name This member's name. Required.
 * @param dataDir Directory that this member alone keeps its data in. Required.
 * @param founders The cluster's first members, as name and host:port.
 * @param join Some members of a running cluster to which this one is added, as name and host:port. It overrides founders.
 * @param clusterToken Text that tells this cluster from others whose members have the same names.
 * @param zone Label that this member shares with those that may fail together with it.
 * @param repairAfter How long a member is silent before its placed replicas are rebuilt elsewhere. By default, 5m.
 * @param listen The host:port to bind. By default, the one advertised.
 * @param advertise Where other members reach this one. By default, its address among the founders, or the one it binds.
 * @param allowPlaintext Whether ports without TLS may be used beyond loopback. Whoever reaches one can change all data.
 * @param allowedCertificateNames Common names of further certificates that open the peer port and the admin port.
 * @param allowedCertificateHosts Hosts of further certificates that open the peer port and the admin port.
 * @param shards Number of threads that the groups are spread over. By default, half of the processors.
 * @param groups Options with which each group is created, by the name of its bean.
 * @param onFailure What the application does when the node stops itself.
 * @param affectsReadiness Whether the application refuses traffic while calls on the node cannot succeed.
 */
@ConfigurationProperties(prefix = "hedgerow", ignoreUnknownFields = false)
public record HedgerowProperties(
        @DefaultValue("true") boolean enabled,
        @Nullable String name,
        @Nullable String dataDir,
        @DefaultValue Map<String, String> founders,
        @DefaultValue Map<String, String> join,
        @Nullable String clusterToken,
        @Nullable String zone,
        @Nullable Duration repairAfter,
        @Nullable String listen,
        @Nullable String advertise,
        @Nullable TlsFiles tls,
        boolean allowPlaintext,
        @DefaultValue List<String> allowedCertificateNames,
        @DefaultValue List<String> allowedCertificateHosts,
        @DefaultValue ClientPort client,
        @DefaultValue AdminPort admin,
        @DefaultValue Limits limits,
        @Nullable Integer shards,
        @DefaultValue Map<String, GroupSettings> groups,
        @DefaultValue("exit") OnFailure onFailure,
        @DefaultValue("true") boolean affectsReadiness) {

    /** What the application does when the node stops itself. In each case its liveness becomes broken. */
    public enum OnFailure {
        /** Close the application context, and end the process with status 1. */
        EXIT,
        /** Close the application context. */
        CLOSE,
        /** Keep running. */
        CONTINUE
    }

    /**
     * PEM files for mutual TLS.
     *
     * @param certificate File of this end's certificate chain.
     * @param privateKey File of its unencrypted key.
     * @param trusted File of the authorities that may sign the other end's certificate.
     */
    public record TlsFiles(
            @Nullable String certificate,
            @Nullable String privateKey,
            @Nullable String trusted) {}

    /**
     * The port for remote clients.
     *
     * @param listen The host:port at which to serve remote clients. By default there is none.
     * @param advertise Where clients are told to reach it.
     * @param mayAdminister Whether every client may also change members, delete groups and take backups.
     */
    public record ClientPort(
            @Nullable String listen,
            @Nullable String advertise,
            @Nullable TlsFiles tls,
            boolean mayAdminister) {}

    /**
     * The port for operators.
     *
     * @param listen The host:port at which to serve the admin command. By default there is none.
     */
    public record AdminPort(
            @Nullable String listen, @Nullable TlsFiles tls) {}

    /**
     * Bounds on time, memory and disk.
     *
     * @param callTimeout How long a call may take before its future fails.
     * @param memoryBudget What unfinished calls may hold together. By default, 64MB.
     * @param maxCommandSize Size of the largest command or query. By default, 4MB.
     * @param snapshotAfter How much a group logs between snapshots. By default, 64MB.
     * @param eventRetention How much of their latest events the groups keep. By default, 32MB.
     * @param catchUpPerSecond How much this member fetches from others in a second. By default, 100MB.
     */
    public record Limits(
            @DefaultValue("10s") Duration callTimeout,
            @Nullable DataSize memoryBudget,
            @Nullable DataSize maxCommandSize,
            @Nullable DataSize snapshotAfter,
            @Nullable DataSize eventRetention,
            @Nullable DataSize catchUpPerSecond) {}

    /**
     * How a group is created. A group that exists stays as it is.
     *
     * @param protocol Consensus protocol that the group starts with.
     * @param masterLease Length of the master's lease. By default the group has no master.
     * @param leaseReads Whether the master answers lease queries alone.
     * @param outOfOrderCommit Whether commands that commute may be applied out of order.
     * @param replicas Number of members that hold the group, 3 or 5. By default, every voter and learner.
     * @param home Zone that has all of the group's voters. Losing that zone stops the group.
     * @param commitQuorum Number of voters that decide a write. By default, a majority.
     */
    public record GroupSettings(
            @DefaultValue("quepaxa") Protocol protocol,
            @Nullable Duration masterLease,
            boolean leaseReads,
            boolean outOfOrderCommit,
            @Nullable Integer replicas,
            @Nullable String home,
            @Nullable Integer commitQuorum) {}
}
