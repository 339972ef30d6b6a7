package io.hedgerow.server.http;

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
import java.util.function.Function;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A server's listening sockets, and the threads that serve them. */
public final class Ports implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Ports.class);
    private static final ByteBuf HTTP2_PREFACE = Unpooled.wrappedBuffer("PRI ".getBytes(StandardCharsets.US_ASCII));
    private static final int MAX_THREADS = 8;

    private final EventLoopGroup loops = Loops.start(
            "hedgerow-client",
            Math.max(1, Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors() / 2)));
    private final ChannelGroup http2 = new DefaultChannelGroup(loops.next());
    private final ResponseBudget budget;
    private volatile boolean acceptingHttp2 = true;

    public Ports() {
        this(ResponseBudget.OF_HEAP);
    }

    Ports(ResponseBudget budget) {
        this.budget = budget;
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
                        if (tls != null) tls.secure(channel);
                        channel.pipeline().addLast(new VersionDetector(router), new CloseOnError());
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
        if (!accept) http2.close();
    }

    @Override
    public void close() {
        Loops.stop(loops);
    }

    /** Every HTTP/2 connection opens with the same bytes, with TLS or without, so they alone decide. */
    private final class VersionDetector extends ByteToMessageDecoder {
        private final Function<Exchange, Receiver> router;

        VersionDetector(Function<Exchange, Receiver> router) {
            this.router = router;
        }

        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
            int length = HTTP2_PREFACE.readableBytes();
            if (in.readableBytes() < length) return;
            ResponseBudget.Account account = budget.open(context.channel());
            if (ByteBufUtil.equals(in, in.readerIndex(), HTTP2_PREFACE, 0, length)) {
                http2.add(context.channel());
                if (!acceptingHttp2) {
                    in.clear();
                    context.close();
                    return;
                }
                context.pipeline().addLast(Http2Connection.serving(router, account));
            } else {
                context.pipeline()
                        .addLast(
                                new HttpServerCodec(),
                                new HttpServerKeepAliveHandler(),
                                new HttpServerExpectContinueHandler(),
                                new Http1Connection(router, account));
            }
            context.pipeline().remove(CloseOnError.class);
            context.pipeline().addLast(new CloseOnError()).remove(this);
        }
    }

    private static final class CloseOnError extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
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
