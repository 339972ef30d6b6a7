package io.hedgerow.internal.net;

import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.env.PeerCertificate;
import io.hedgerow.internal.net.Handshakes.Handshake;
import io.hedgerow.spi.Transport.Connection;
import io.hedgerow.spi.Transport.Receiver;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One socket. It is handed to its user when it is connected and, with TLS, once the handshake has succeeded. */
final class NettyConnection extends ChannelInboundHandlerAdapter implements Connection, PeerCertificate.Source {
    private static final Logger LOG = LoggerFactory.getLogger(NettyConnection.class);
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final NettyLoop loop;
    private final Channel channel;
    private final @Nullable Handshake tls;
    private final Function<Connection, Receiver> onOpened;
    private final Consumer<String> onFailed;
    private @Nullable Receiver receiver;
    private @Nullable PeerCertificate certificate;
    /** Why the stream is closing; null while it is not. */
    private @Nullable String reason;

    private String remote = "an unknown address";
    private long queuedBytes;

    private NettyConnection(
            NettyLoop loop,
            Channel channel,
            @Nullable Handshake tls,
            Function<Connection, Receiver> onOpened,
            Consumer<String> onFailed) {
        this.loop = loop;
        this.channel = channel;
        this.tls = tls;
        this.onOpened = onOpened;
        this.onFailed = onFailed;
    }

    /** Takes over a connected socket that has not been read from. Exactly one of the callbacks follows. */
    static void start(
            NettyLoop loop,
            Channel channel,
            @Nullable Handshake tls,
            Function<Connection, Receiver> onOpened,
            Consumer<String> onFailed) {
        NettyConnection connection = new NettyConnection(loop, channel, tls, onOpened, onFailed);
        if (channel.remoteAddress() instanceof InetSocketAddress address) {
            connection.remote = NetUtil.toSocketAddressString(address);
        }
        channel.pipeline().addLast(connection);
        // Through the loop, because a send or a close can end the socket, and the user must not be re-entered.
        channel.closeFuture().addListener(closed -> loop.execute(connection::reportClosed));
        if (tls != null) channel.pipeline().addFirst(tls.handler);
        else connection.open();
        channel.config().setAutoRead(true);
    }

    @Override
    public void send(byte[] bytes, int offset, int length) {
        if (reason != null || !channel.isActive() || loop.fuse().isBlown()) return;
        queuedBytes += length;
        channel.writeAndFlush(loop.sendBuffer.copy(bytes, offset, length, channel.alloc()))
                .addListener(written -> {
                    queuedBytes -= length;
                    if (!written.isSuccess()) abort(written.cause());
                });
    }

    @Override
    public long queuedBytes() {
        return queuedBytes;
    }

    @Override
    public String remote() {
        return remote;
    }

    @Override
    public @Nullable PeerCertificate certificate() {
        return certificate;
    }

    @Override
    public void close() {
        if (reason != null) return;
        reason = "closed by this end";
        Loop.Timer impatience = loop.schedule(LINGER_NANOS, channel::close);
        channel.closeFuture().addListener(closed -> impatience.cancel());
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (!(event instanceof SslHandshakeCompletionEvent handshake)) return;
        if (!handshake.isSuccess()) abort(handshake.cause());
        else if (receiver == null && tls != null) openSecured(tls);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        try {
            if (receiver != null && reason == null && !loop.fuse().isBlown()) receiver.received(bytes.nioBuffer());
        } catch (RuntimeException e) {
            LOG.error("Cannot handle what {} sent", remote, e);
            abort(e);
        } catch (Error e) {
            loop.fuse().blow(e); // the node must not go on from half a message
        } finally {
            bytes.release();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        abort(cause);
    }

    private void openSecured(Handshake finished) {
        try {
            certificate = finished.conclude();
        } catch (SSLException refused) {
            abort(refused);
            return;
        }
        open();
    }

    private void open() {
        loop.fuse().run(() -> receiver = onOpened.apply(this));
    }

    /** An error in a stranger's TLS handshake, such as a stack that overflows, costs only that connection. */
    private void abort(Throwable cause) {
        if (Fuse.isFatal(cause) || (cause instanceof Error && receiver != null))
            loop.fuse().blow(cause);
        if (reason == null) reason = explain(cause);
        channel.close();
    }

    private void reportClosed() {
        if (reason == null) reason = "closed by the other end";
        if (receiver != null) receiver.closed(reason);
        else onFailed.accept(reason);
    }

    private String explain(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof NotSslRecordException) return "the other end does not use TLS, and this one does";
            if (cause instanceof SSLException) return "TLS failed: " + cause.getMessage();
        }
        if (receiver == null) return "the other end hung up during the TLS handshake, and may not be using TLS";
        return Objects.requireNonNullElse(failure.getMessage(), "closed by the other end");
    }
}
