package io.hedgerow.internal.client;

import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.client.protocol.FramedStream;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.env.PeerCertificate;
import io.hedgerow.internal.link.CertificateGuard;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's port for remote clients. It runs on the node's loop, and bounds what all of them together can hold. */
public final class ClientPort implements ServedClient.Port {
    private static final Logger LOG = LoggerFactory.getLogger(ClientPort.class);
    private static final long TICK_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int SILENT_TICKS = 30;
    private static final int MAX_CLIENTS = 4096;
    private static final long MAX_HELD_BYTES = 96 << 20;
    private static final long AUDIT_AFTER_BYTES = 4 << 20;

    private final Loop loop;
    private final int maxCommandBytes;
    private final Set<ServedClient> clients = new LinkedHashSet<>();
    private final AtomicLong unauditedBytes = new AtomicLong();
    private volatile @Nullable RequestHandler requests;
    /** Null unless this is an admin port. */
    private volatile @Nullable CertificateGuard certificates;

    private volatile Supplier<Optional<String>> shutBecause = Optional::empty;
    private boolean warned;
    private boolean ticking;

    /** Binds the port. Clients are turned away until {@link #serve}, and after the transport is closed. */
    public ClientPort(Transport transport, String address, Loop loop, int maxCommandBytes) throws IOException {
        this(loop, maxCommandBytes);
        transport.listen(address, this::accept);
    }

    /** A port whose owner hands it the connections. */
    public ClientPort(Loop loop, int maxCommandBytes) {
        this.loop = loop;
        this.maxCommandBytes = maxCommandBytes;
    }

    /** Serves whomever the transport lets in. */
    public void serve(ServedNode node, boolean administers) {
        RequestHandler served = new RequestHandler(node, loop, maxCommandBytes, administers);
        requests = served;
        node.stopped().whenComplete((closed, failure) -> served.backups.cancelAll());
    }

    /** Serves every call, but over TLS only to those whose certificates the node's {@link CertificateGuard} accepts. */
    public void serveOperators(ServedNode node, Supplier<Optional<String>> reasonToRefuse) {
        shutBecause = reasonToRefuse;
        certificates = node.certificates();
        serve(node, true);
    }

    @Override
    public void authorize(@Nullable PeerCertificate certificate, Op op) {
        Optional<String> shut = op.showsOnlyStatus() ? Optional.empty() : shutBecause.get();
        if (shut.isPresent()) throw new RejectedException(Reason.FORBIDDEN, shut.get());
        // Nothing precedes a greeting, and certificates are looked at every second, so other calls need no check.
        if (op != Op.GREET && !op.isAdministrative()) return;
        CertificateGuard guard = certificates;
        if (guard == null || certificate == null) return;
        String refusal = guard.refusalAtAdminPort(certificate);
        if (refusal != null) throw new RejectedException(Reason.FORBIDDEN, refusal);
        if (op == Op.RAISE_FORMAT_LEVEL && !guard.matches(certificate)) {
            throw new RejectedException(
                    Reason.CONFLICT,
                    "the raise would lock out this very certificate (" + certificate.describe() + "), which names no"
                            + " listed member's host; use a member's certificate, or have the members allow this one's name");
        }
    }

    @Override
    public int maxRequestBytes() {
        return maxCommandBytes + FramedStream.REQUEST_OVERHEAD_BYTES;
    }

    @Override
    public void moved(long bytes) {
        long total = unauditedBytes.addAndGet(bytes);
        if (total >= AUDIT_AFTER_BYTES && total - bytes < AUDIT_AFTER_BYTES) loop.execute(this::audit);
    }

    @Override
    public void left(ServedClient client) {
        clients.remove(client);
    }

    /** At most one a second, so that a port scanner cannot fill the log. */
    @Override
    public void warn(String remote, String why) {
        if (!warned) LOG.warn("Dropped the client at {}: {}", remote, why);
        warned = true;
    }

    public Transport.Receiver accept(Transport.Connection connection) {
        ServedClient client = new ServedClient(this, connection, loop, requests);
        if (clients.size() < MAX_CLIENTS) clients.add(client);
        else loop.execute(() -> drop(client, "this member has " + MAX_CLIENTS + " clients already"));
        tickSoon();
        return client;
    }

    /** A port without clients has no timer. */
    private void tickSoon() {
        if (ticking) return;
        ticking = true;
        loop.schedule(TICK_NANOS, this::tick);
    }

    private void tick() {
        ticking = false;
        if (!clients.isEmpty()) tickSoon();
        warned = false;
        for (ServedClient client : List.copyOf(clients)) {
            client.visitor.secondPassed();
            if (++client.stream.silentTicks > SILENT_TICKS) client.stream.close("it has fallen silent");
            else dropIfRefused(client);
        }
        audit();
    }

    /** A raise of the level, or the removal of a member, also ends the connections that are open. */
    private void dropIfRefused(ServedClient client) {
        CertificateGuard guard = certificates;
        if (guard == null || client.certificate == null || !client.isGreeted()) return;
        String refusal = guard.refusalAtAdminPort(client.certificate);
        if (refusal != null) client.stream.close(refusal);
    }

    private void audit() {
        unauditedBytes.set(0);
        long held =
                clients.stream().mapToLong(client -> client.stream.heldBytes()).sum();
        while (held > MAX_HELD_BYTES && !clients.isEmpty()) {
            ServedClient worst = Collections.max(clients, Comparator.comparingLong(each -> each.stream.heldBytes()));
            held -= worst.stream.heldBytes();
            drop(worst, "clients are too slow to send or read, and this one holds the most memory");
        }
    }

    private void drop(ServedClient client, String why) {
        warn(client.stream.remote(), why);
        client.stream.close(why);
    }
}
