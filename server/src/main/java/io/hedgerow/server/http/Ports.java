package io.hedgerow.server.http;

import io.hedgerow.server.memory.Memory;
import io.hedgerow.spi.MetricsSink;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerExpectContinueHandler;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.ssl.NotSslRecordException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A server's listening sockets, and the threads that serve them. */
public final class Ports implements AutoCloseable {
    /** How many threads serve clients: half of the processors, which leaves the rest to replication, and 8 at most. */
    public static final int THREADS =
            Math.max(1, Math.min(8, Runtime.getRuntime().availableProcessors() / 2));

    private static final Logger LOG = LoggerFactory.getLogger(Ports.class);
    private static final ByteBuf HTTP2_PREFACE = Unpooled.wrappedBuffer("PRI ".getBytes(StandardCharsets.US_ASCII));

    private final EventLoopGroup loops = Loops.start("hedgerow-client", THREADS);
    private final ChannelGroup http2 = new DefaultChannelGroup(loops.next());
    private final Memory memory;
    private final ResponseBudget budget;
    private final Fuse fuse;
    private volatile boolean acceptingHttp2 = true;
    private volatile boolean closed;

    /** {@code onError} is told if one of the threads meets an {@link Error}. They serve nothing after that. */
    public Ports(Memory memory, Consumer<Throwable> onError) {
        this(memory, new ResponseBudget(memory::unreadLimit), onError);
    }

    Ports(Memory memory, ResponseBudget budget, Consumer<Throwable> onError) {
        this.memory = memory;
        this.budget = budget;
        fuse = new Fuse(cause -> {
            try {
                onError.accept(cause);
            } finally {
                abandon();
            }
        });
        loops.forEach(loop -> loop.terminationFuture().addListener(ended -> {
            if (!closed) fuse.blow(new IllegalStateException("a thread that serves clients has ended", ended.cause()));
        }));
    }

    public void addGauges(MetricsSink metrics) {
        metrics.gauge(Memory.GAUGE, budget::used, "use", "unread");
    }

    /** Binds an address, and gives each request that arrives there to the router. */
    public void listen(String host, int port, @Nullable ServerTls tls, Function<Exchange, Receiver> router)
            throws IOException {
        InetSocketAddress address = new InetSocketAddress(host, port);
        if (address.isUnresolved()) throw new IOException("cannot listen for clients on " + host + ": no such host");
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(Loops.serverSocket())
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        ClientConnection client = new ClientConnection(channel, memory, fuse, budget);
                        if (!client.admit(tls != null)) {
                            channel.close();
                            return;
                        }
                        if (tls != null) tls.secure(channel);
                        channel.pipeline().addLast(new VersionDetector(router, client), new CloseOnError());
                    }

                    @Override
                    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) throws Exception {
                        fuse.check(cause);
                        super.exceptionCaught(context, cause);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            Throwable cause = bound.cause();
            throw new IOException(
                    "cannot listen for clients on " + host + ":" + port + ": " + cause.getMessage(), cause);
        }
    }

    /** While this is off, gRPC clients find the server dead, and go to another. */
    public void acceptHttp2(boolean accept) {
        acceptingHttp2 = accept;
        if (!accept && !closed) http2.close();
    }

    /** Closes every socket, and does not wait for that. Any thread may call. */
    public void abandon() {
        closed = true;
        loops.shutdownGracefully(0, 0, TimeUnit.SECONDS);
    }

    @Override
    public void close() {
        closed = true;
        Loops.stop(loops);
    }

    /** Every HTTP/2 connection opens with the same bytes, with TLS or without, so they alone decide. */
    private final class VersionDetector extends ByteToMessageDecoder {
        private final Function<Exchange, Receiver> router;
        private final ClientConnection client;

        VersionDetector(Function<Exchange, Receiver> router, ClientConnection client) {
            this.client = client;
            this.router = router;
        }

        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
            int length = HTTP2_PREFACE.readableBytes();
            if (in.readableBytes() < length) return;
            if (ByteBufUtil.equals(in, in.readerIndex(), HTTP2_PREFACE, 0, length)) {
                http2.add(context.channel());
                if (!acceptingHttp2) {
                    in.clear();
                    context.close();
                    return;
                }
                context.pipeline().addLast(Http2Connection.serving(router, client));
            } else {
                context.pipeline()
                        .addLast(
                                new HttpServerCodec(),
                                new HttpServerKeepAliveHandler(),
                                new HttpServerExpectContinueHandler(),
                                new Http1Connection(router, client));
            }
            context.pipeline().remove(CloseOnError.class);
            context.pipeline().addLast(new CloseOnError()).remove(this);
        }
    }

    private final class CloseOnError extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            fuse.check(cause);
            // Clients hang up all the time; a failed handshake or a bug is worth an operator's notice.
            if (!(cause instanceof IOException) || cause instanceof SSLHandshakeException) {
                // That exception's own message would put the client's request in the log.
                String why =
                        cause.getCause() instanceof NotSslRecordException ? "it does not use TLS" : cause.toString();
                LOG.warn(
                        "Closing the connection of client {}: {}",
                        context.channel().remoteAddress(),
                        why);
            }
            context.close();
        }
    }
}
