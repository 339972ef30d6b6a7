package io.hedgerow.spring;

import io.hedgerow.Hedgerow;
import io.hedgerow.NodeBuilder;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.api.StateMachine;
import io.hedgerow.api.Tls;
import io.hedgerow.spring.HedgerowProperties.GroupSettings;
import io.hedgerow.spring.HedgerowProperties.Limits;
import io.hedgerow.spring.HedgerowProperties.TlsFiles;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Passes the properties to a {@link NodeBuilder}, and names the property when the builder refuses one. */
final class NodeStarter {
    private NodeStarter() {}

    static Node start(
            HedgerowProperties properties,
            Map<String, Supplier<StateMachine>> machines,
            List<NodeCustomizer> customizers) {
        String name = required("name", properties.name());
        NodeBuilder builder = naming("name", () -> Hedgerow.node(name));
        set("data-dir", required("data-dir", properties.dataDir()), directory -> builder.dataDir(Path.of(directory)));
        setMembers(builder, name, properties);
        setPorts(builder, properties);
        setLimits(builder, properties.limits());
        set("shards", properties.shards(), builder::shards);
        declareGroups(builder, machines, properties.groups());
        customizers.forEach(customizer -> customizer.customize(builder));
        try {
            return builder.start();
        } catch (IOException | IllegalArgumentException | IllegalStateException e) {
            throw new NodeStartException("Hedgerow's member '" + name + "' cannot start: " + inProperties(e), e);
        }
    }

    private static void setMembers(NodeBuilder builder, String name, HedgerowProperties properties) {
        if (!properties.join().isEmpty()) {
            set("join", properties.join(), builder::join);
        } else if (properties.founders().containsKey(name)) {
            set("founders", properties.founders(), builder::founders);
        } else if (!properties.founders().isEmpty()) {
            throw new NodeStartException("hedgerow.name is '" + name + "', which is not among hedgerow.founders "
                    + properties.founders().keySet() + ". A member that is added later needs hedgerow.join");
        }
        set("cluster-token", properties.clusterToken(), builder::clusterToken);
        set("zone", properties.zone(), builder::zone);
        set("repair-after", properties.repairAfter(), builder::repairAfter);
    }

    private static void setPorts(NodeBuilder builder, HedgerowProperties properties) {
        set("listen", properties.listen(), builder::listen);
        set("advertise", properties.advertise(), builder::advertise);
        setTls("tls", properties.tls(), builder::tls);
        if (properties.allowPlaintext()) builder.allowPlaintext();
        set(
                "allowed-certificate-names",
                properties.allowedCertificateNames(),
                all -> all.forEach(builder::allowCertificateName));
        set(
                "allowed-certificate-hosts",
                properties.allowedCertificateHosts(),
                all -> all.forEach(builder::allowCertificateHost));
        set("client.listen", properties.client().listen(), builder::clientPort);
        set("client.advertise", properties.client().advertise(), builder::advertiseToClients);
        setTls("client.tls", properties.client().tls(), builder::clientTls);
        if (properties.client().mayAdminister()) builder.allowClientsToAdminister();
        set("admin.listen", properties.admin().listen(), builder::adminPort);
        setTls("admin.tls", properties.admin().tls(), builder::adminTls);
    }

    private static void setTls(String prefix, @Nullable TlsFiles files, Consumer<Tls> setter) {
        if (files == null) return;
        setter.accept(new Tls(
                readable(prefix + ".certificate", files.certificate()),
                readable(prefix + ".private-key", files.privateKey()),
                readable(prefix + ".trusted", files.trusted())));
    }

    private static void setLimits(NodeBuilder builder, Limits limits) {
        set("limits.call-timeout", limits.callTimeout(), builder::callTimeout);
        set("limits.memory-budget", limits.memoryBudget(), size -> builder.memoryBudget(size.toBytes()));
        set(
                "limits.max-command-size",
                limits.maxCommandSize(),
                size -> builder.maxCommandBytes(Math.toIntExact(size.toBytes())));
        set("limits.snapshot-after", limits.snapshotAfter(), size -> builder.snapshotAfterBytes(size.toBytes()));
        set("limits.event-retention", limits.eventRetention(), size -> builder.eventRetention(size.toBytes()));
        set(
                "limits.catch-up-per-second",
                limits.catchUpPerSecond(),
                size -> builder.catchUpBytesPerSecond(size.toBytes()));
    }

    private static void declareGroups(
            NodeBuilder builder, Map<String, Supplier<StateMachine>> machines, Map<String, GroupSettings> settings) {
        for (String name : settings.keySet()) {
            if (machines.containsKey(name)) continue;
            throw new NodeStartException("hedgerow.groups." + name
                    + " matches no MachineType or MachineFactory bean; those are " + machines.keySet());
        }
        machines.forEach((name, factory) -> builder.stateMachine(name, factory)
                .group(name, naming("groups." + name, () -> optionsOf(name, settings.get(name)))));
    }

    private static GroupOptions optionsOf(String name, @Nullable GroupSettings settings) {
        GroupOptions options = GroupOptions.of(name);
        if (settings == null) return options;
        Duration lease = settings.masterLease();
        if (lease != null) options = settings.leaseReads() ? options.withLeaseReads(lease) : options.withMaster(lease);
        else if (settings.leaseReads()) throw new IllegalArgumentException("lease-reads needs a master-lease");
        if (settings.outOfOrderCommit()) options = options.withOutOfOrderCommit();
        options = options.withProtocol(settings.protocol());
        if (settings.replicas() != null) options = options.withReplicas(settings.replicas());
        if (settings.home() != null) options = options.withHome(settings.home());
        return settings.commitQuorum() == null ? options : options.withCommitQuorum(settings.commitQuorum());
    }

    private static Path readable(String property, @Nullable String file) {
        Path path = Path.of(required(property, file));
        if (Files.isReadable(path)) return path;
        throw new NodeStartException("hedgerow." + property + " is " + path + ", which cannot be read");
    }

    private static String required(String property, @Nullable String value) {
        if (value == null || value.isBlank()) throw new NodeStartException("hedgerow." + property + " is not set");
        return value;
    }

    private static <T> void set(String property, @Nullable T value, Consumer<T> setter) {
        if (value == null) return;
        naming(property, () -> {
            setter.accept(value);
            return value;
        });
    }

    private static <T> T naming(String property, Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new NodeStartException("hedgerow." + property + " is invalid: " + e.getMessage(), e);
        }
    }

    /** The builder's messages speak of its methods. */
    private static String inProperties(Exception refusal) {
        String message =
                refusal instanceof FileSystemException ? refusal.toString() : String.valueOf(refusal.getMessage());
        return message.replace("needs founders, or members to join", "needs hedgerow.founders or hedgerow.join")
                .replace("needs an address to listen on", "needs hedgerow.listen")
                .replace(
                        "Call tls(...) on the builder, or allowPlaintext()",
                        "Set hedgerow.tls, or hedgerow.allow-plaintext")
                .replace("allowCertificateName", "hedgerow.allowed-certificate-names")
                .replace("allowCertificateHost", "hedgerow.allowed-certificate-hosts")
                .replace("allowClientsToAdminister", "hedgerow.client.may-administer")
                .replace("advertiseToClients", "hedgerow.client.advertise")
                .replace("clientPort", "hedgerow.client.listen")
                .replace("clientTls", "hedgerow.client.tls")
                .replace("adminPort", "hedgerow.admin.listen")
                .replace("adminTls", "hedgerow.admin.tls")
                .replace("memoryBudget", "hedgerow.limits.memory-budget")
                .replace("maxCommandBytes", "hedgerow.limits.max-command-size");
    }
}
