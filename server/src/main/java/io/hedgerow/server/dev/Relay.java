package io.hedgerow.server.dev;

import io.hedgerow.server.http.Loops;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Forwards connections from a free loopback port to another, and can delay what passes in either direction. */
public final class Relay {
    private static final long MAX_HELD_BYTES = 4 << 20;
    private static final long RECHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /**
     * How long one connection's bytes are held. A change applies to bytes that are already waiting too, so a very long
     * delay is a cut that can be healed.
     */
    @FunctionalInterface
    public interface Delay {
        long nanos(boolean fromDialler);

        /** Whether bytes now vanish, and with them any word that a connection has closed. */
        default boolean drops(boolean fromDialler) {
            return false;
        }

        /** Sees what the dialler sends before it is held, and must leave it as it is. */
        default void observe(ByteBuf bytes) {}
    }

    private final int port;

    /** Starts a relay, which ends with its loops. Each connection takes a delay from the supplier. */
    public Relay(EventLoopGroup loops, int targetPort, Supplier<Delay> delays) throws IOException {
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(Loops.serverSocket())
                .childOption(ChannelOption.AUTO_READ, false)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel near) {
                        connect(near, targetPort, delays.get());
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0)
                .awaitUninterruptibly();
        if (!bound.isSuccess())
            throw new IOException("cannot open a relay: " + bound.cause().getMessage(), bound.cause());
        port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
    }

    public int port() {
        return port;
    }

    private static void connect(Channel near, int targetPort, Delay delay) {
        ChannelFuture far = new Bootstrap()
                .group(near.eventLoop())
                .channel(Loops.socket())
                .handler(new Forwarder(near, delay, false))
                .connect(InetAddress.getLoopbackAddress(), targetPort);
        near.pipeline().addLast(new Forwarder(far.channel(), delay, true));
        far.addListener(connected -> {
            if (connected.isSuccess()) near.config().setAutoRead(true);
            else near.close();
        });
    }

    private record Held(long arrival, ByteBuf bytes) {}

    private static final class Forwarder extends ChannelInboundHandlerAdapter {
        private final Channel target;
        private final Delay delay;
        private final boolean fromDialler;
        private final Queue<Held> held = new ArrayDeque<>();
        private long heldBytes;
        private boolean checkDue;

        Forwarder(Channel target, Delay delay, boolean fromDialler) {
            this.target = target;
            this.delay = delay;
            this.fromDialler = fromDialler;
        }

        @Override
        public void handlerAdded(ChannelHandlerContext context) {
            // A loop that shuts down runs no more timers, so nothing else would release what is held.
            target.closeFuture().addListener(closed -> forwardDue(context.channel()));
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf bytes = (ByteBuf) message;
            if (fromDialler) delay.observe(bytes);
            if (delay.drops(fromDialler)) {
                bytes.release();
                return;
            }
            held.add(new Held(System.nanoTime(), bytes));
            heldBytes += bytes.readableBytes();
            forwardDue(context.channel());
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            forwardDue(context.channel());
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }

        private void forwardDue(Channel source) {
            while (!held.isEmpty() && (!target.isOpen() || (target.isWritable() && remainingNanos() <= 0))) {
                ByteBuf bytes = held.remove().bytes();
                heldBytes -= bytes.readableBytes();
                target.writeAndFlush(bytes);
            }
            if (source.isOpen()) source.config().setAutoRead(heldBytes < MAX_HELD_BYTES);
            else if (held.isEmpty() && !delay.drops(fromDialler)) target.close();
            if (held.isEmpty() || checkDue) return;
            checkDue = true;
            long wait = Math.max(TimeUnit.MILLISECONDS.toNanos(1), Math.min(RECHECK_NANOS, remainingNanos()));
            source.eventLoop()
                    .schedule(
                            () -> {
                                checkDue = false;
                                forwardDue(source);
                            },
                            wait,
                            TimeUnit.NANOSECONDS);
        }

        private long remainingNanos() {
            return delay.nanos(fromDialler)
                    - (System.nanoTime() - held.element().arrival());
        }
    }
}
