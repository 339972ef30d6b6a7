package io.hedgerow.server.http;

import io.hedgerow.server.memory.Memory;
import io.hedgerow.server.memory.Pool;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.security.cert.X509Certificate;
import java.util.Optional;
import javax.net.ssl.SSLPeerUnverifiedException;

/** What one client's connection holds, whatever its version of HTTP. While it is idle it gives way to a new one. */
final class ClientConnection {
    private static final int PLAIN_BYTES = 6 * 1024;
    private static final int TLS_BYTES = 48 * 1024;

    final Memory memory;
    final Fuse fuse;
    final ResponseBudget.Account account;

    private final Channel channel;
    private final Pool.Share heap;
    private final Pool.Share socket;
    private final Runnable hangUp;
    private int exchanges;

    ClientConnection(Channel channel, Memory memory, Fuse fuse, ResponseBudget budget) {
        this.channel = channel;
        this.memory = memory;
        this.fuse = fuse;
        account = budget.open(channel, fuse);
        heap = memory.connections().open();
        socket = memory.sockets().open();
        hangUp = channel::close;
        channel.closeFuture().addListener(closed -> {
            heap.close();
            socket.close();
        });
    }

    /** False if there is no room for the connection. */
    boolean admit(boolean secure) {
        if (!socket.tryTake(1) || !heap.tryTake(secure ? TLS_BYTES : PLAIN_BYTES)) return false;
        idle();
        return true;
    }

    /** The certificate that the handshake verified, if the port asks clients for one. */
    Optional<X509Certificate> certificate() {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        if (tls == null) return Optional.empty();
        try {
            return Optional.of((X509Certificate) tls.engine().getSession().getPeerCertificates()[0]);
        } catch (SSLPeerUnverifiedException none) {
            return Optional.empty();
        }
    }

    void exchangeBegan() {
        if (exchanges++ > 0) return;
        heap.stopAwaiting();
        socket.stopAwaiting();
    }

    void exchangeEnded() {
        if (--exchanges == 0) idle();
    }

    /** Runs a task on the connection's loop. Any thread may call. */
    void execute(Runnable task) {
        fuse.execute(channel.eventLoop(), task);
    }

    private void idle() {
        heap.awaitClient(hangUp);
        socket.awaitClient(hangUp);
    }
}
