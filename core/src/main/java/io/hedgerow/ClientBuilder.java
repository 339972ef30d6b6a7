package io.hedgerow;

import io.hedgerow.api.Client;
import io.hedgerow.api.Cluster;
import io.hedgerow.api.Tls;
import io.hedgerow.internal.client.ClientSettings;
import io.hedgerow.internal.net.AllowedNames;
import io.hedgerow.internal.net.Security;
import io.hedgerow.internal.settings.Bounds;
import io.hedgerow.internal.settings.NodeOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Describes a remote client and starts it. Everything but the addresses has a safe default. */
public final class ClientBuilder {
    private final List<String> addresses;
    private @Nullable Tls tls;
    private boolean plaintextAllowed;
    private long clusterId;
    private boolean findMembers = true;
    private long callTimeoutNanos = TimeUnit.SECONDS.toNanos(30);
    private long memoryBytes = 64 << 20;

    ClientBuilder(List<String> addresses) {
        if (addresses.isEmpty()) throw new IllegalArgumentException("a client needs at least one member's address");
        this.addresses = addresses;
    }

    /** Uses mutual TLS, which the members' client ports must use too. */
    public ClientBuilder tls(Tls files) {
        tls = files;
        return this;
    }

    /**
     * Lets a client without {@link #tls} connect beyond loopback, where anyone on the network can read and change what
     * it sends. By default it refuses to.
     */
    public ClientBuilder allowPlaintext() {
        plaintextAllowed = true;
        return this;
    }

    /** Refuses any cluster but the one with this {@linkplain Cluster#id id}. By default the first to answer is it. */
    public ClientBuilder clusterId(long id) {
        clusterId = id;
        return this;
    }

    /** Whether to use the addresses that members tell of, besides those given; true by default. */
    public ClientBuilder findMembers(boolean enabled) {
        findMembers = enabled;
        return this;
    }

    /** How long a call is retried before its future fails; 30 s by default. It is checked every 100 ms. */
    public ClientBuilder callTimeout(Duration timeout) {
        callTimeoutNanos = NodeOptions.nanos("callTimeout", timeout, Duration.ofMillis(1));
        return this;
    }

    /** What unfinished calls may hold together before more are rejected; 64 MiB by default. */
    public ClientBuilder memoryBudget(long bytes) {
        memoryBytes = Bounds.within("memoryBudget", bytes, 1 << 16, Long.MAX_VALUE / 2);
        return this;
    }

    /**
     * Starts the client. It does not wait for a connection: calls do.
     *
     * @throws IOException if an address is malformed, a TLS file cannot be used, or an address is beyond loopback with
     *     neither {@link #tls} nor {@link #allowPlaintext}
     */
    public Client start() throws IOException {
        return Wiring.startClient(
                new ClientSettings(addresses, clusterId, findMembers, callTimeoutNanos, memoryBytes),
                new Security(tls, AllowedNames.NONE, plaintextAllowed));
    }
}
