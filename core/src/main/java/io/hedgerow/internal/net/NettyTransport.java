package io.hedgerow.internal.net;

import io.hedgerow.api.Tls;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.net.Handshakes.Handshake;
import io.hedgerow.spi.Transport;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** TCP streams on a node's own loop, so that a message crosses no thread between its socket and its protocol. */
public final class NettyTransport implements Transport {
    private static final Logger LOG = LoggerFactory.getLogger(NettyTransport.class);
    private static final long CONNECT_MILLIS = 5_000;
    private static final long CLOSE_MILLIS = 1_000;
    private static final long WARNING_GAP_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long REPEAT_GAP_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int HELPER_THREADS = 4;

    private final NettyLoop loop;
    private final Security security;
    private final @Nullable Certificates certificates;
    /** Looks up names and reads certificates. It has threads only while it is in use. */
    private final ThreadPoolExecutor helper;

    private final Set<Thread> helperThreads = ConcurrentHashMap.newKeySet();
    private final Set<Channel> channels = ConcurrentHashMap.newKeySet();
    private final Runnable dropSockets = this::dropSockets;
    private volatile boolean closed;
    private long nextWarning;
    private long nextRepeat;
    private String lastWarning = "";

    /** Makes a transport that uses mutual TLS or, if {@code tls} is null, plain TCP on loopback. */
    public NettyTransport(NettyLoop loop, @Nullable Tls tls) throws IOException {
        this(Security.of(tls), loop);
    }

    /**
     * Makes a transport, which has no socket or thread yet.
     *
     * @throws IOException naming the TLS file that cannot be used
     */
    public NettyTransport(Security security, NettyLoop loop) throws IOException {
        this.loop = loop;
        this.security = security;
        Tls tls = security.tls();
        certificates = tls == null ? null : new Certificates(tls);
        helper = new ThreadPoolExecutor(
                HELPER_THREADS,
                HELPER_THREADS,
                5,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                this::newHelperThread,
                new ThreadPoolExecutor.DiscardPolicy());
        helper.allowCoreThreadTimeOut(true);
    }

    @Override
    public void listen(String address, Function<Connection, Receiver> onAccepted) throws IOException {
        InetSocketAddress local;
        try {
            local = Plaintext.permitted(security, Address.parse(address).resolve())
                    .get(0);
        } catch (IOException e) {
            throw new IOException("cannot listen on " + address + ": " + e.getMessage(), e);
        }
        loop.atEnd(dropSockets);
        ChannelFuture bound = new ServerBootstrap()
                .group(loop.events())
                .channelFactory((ChannelFactory<ServerChannel>) loop::newServerSocket)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.AUTO_READ, false)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        accept(channel, onAccepted);
                    }
                })
                .bind(local)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            bound.channel().close().awaitUninterruptibly(CLOSE_MILLIS);
            throw new IOException("cannot listen on " + address + ": " + explainBind(bound.cause()), bound.cause());
        }
        track(bound.channel());
    }

    @Override
    public void connect(String address, Function<Connection, Receiver> onOpened, Consumer<IOException> onFailed) {
        loop.atEnd(dropSockets);
        loop.execute(new Attempt(address, onOpened, onFailed)::start);
    }

    /** Closes every socket. The loop stays open. */
    @Override
    public void close() {
        closed = true;
        helper.shutdownNow();
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(CLOSE_MILLIS);
        CountDownLatch released = new CountDownLatch(1);
        loop.execute(() -> {
            channels.forEach(Channel::close);
            // NIO keeps a closed socket's port until the loop has polled once more.
            loop.schedule(TimeUnit.MILLISECONDS.toNanos(1), released::countDown);
        });
        if (loop.events().inEventLoop()) return;
        if (loop.events().isShuttingDown()) released.countDown(); // which closes the sockets too
        boolean interrupted = Thread.interrupted();
        try {
            if (!released.await(CLOSE_MILLIS, TimeUnit.MILLISECONDS)) LOG.debug("The loop is slow to close sockets");
            for (Thread thread : helperThreads) TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) Thread.currentThread().interrupt();
    }

    private void accept(Channel channel, Function<Connection, Receiver> onAccepted) {
        track(channel);
        Consumer<String> onFailed = why -> refused(channel, why);
        Certificates source = certificates;
        if (source == null) {
            loop.execute(() -> NettyConnection.start(loop, channel, null, onAccepted, onFailed));
            return;
        }
        helper.execute(() -> {
            Handshake tls = source.handshakes(security.allowedNames()).accept(channel.alloc());
            loop.execute(() -> NettyConnection.start(loop, channel, tls, onAccepted, onFailed));
        });
    }

    private void refused(Channel channel, String why) {
        if (closed || loop.nanoTime() < nextWarning) return;
        if (why.equals(lastWarning) && loop.nanoTime() < nextRepeat) return;
        lastWarning = why;
        nextWarning = loop.nanoTime() + WARNING_GAP_NANOS;
        nextRepeat = loop.nanoTime() + REPEAT_GAP_NANOS;
        LOG.warn("Refused a connection from {}: {}", channel.remoteAddress(), why);
    }

    private void track(Channel channel) {
        channels.add(channel);
        channel.closeFuture().addListener(done -> channels.remove(channel));
        if (closed) channel.close();
    }

    /**
     * Before 4.2.21, a loop of Netty 4.2 that is told to stop while it runs tasks leaves its sockets open. This closes
     * them as Netty would have, without TLS's farewell, for which the loop has no time left.
     */
    private void dropSockets() {
        for (Channel channel : channels) {
            if (channel.isRegistered()) channel.unsafe().close(channel.voidPromise());
        }
    }

    private Thread newHelperThread(Runnable body) {
        Thread thread = new Thread(body, loop.name() + "-lookup");
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((failed, cause) -> loop.fuse().blow(cause));
        helperThreads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        helperThreads.add(thread);
        return thread;
    }

    private static String explainBind(Throwable cause) {
        String text = String.valueOf(cause.getMessage());
        if (text.contains("in use"))
            return "the address is already in use. Stop what holds the port, or choose another";
        if (text.contains("assign requested")) return "no network interface of this machine has that address";
        return text;
    }

    /** One call of {@link #connect}: it tries each of the host's addresses in turn, within one deadline. */
    private final class Attempt {
        private final String address;
        private final Function<Connection, Receiver> onOpened;
        private final Consumer<IOException> onFailed;
        private Loop.Timer deadline = () -> {};
        private @Nullable Channel channel;
        private boolean ended;

        Attempt(String address, Function<Connection, Receiver> onOpened, Consumer<IOException> onFailed) {
            this.address = address;
            this.onOpened = onOpened;
            this.onFailed = onFailed;
        }

        void start() {
            deadline = loop.schedule(TimeUnit.MILLISECONDS.toNanos(CONNECT_MILLIS), () -> fail("no answer in 5 s"));
            try {
                Address target = Address.parse(address);
                if (closed) fail("the transport is closed");
                else if (target.isNumeric() && certificates == null) prepare(target);
                else helper.execute(() -> prepare(target));
            } catch (IOException e) {
                fail(e.getMessage());
            }
        }

        /** The part that may block. */
        private void prepare(Address target) {
            try {
                List<InetSocketAddress> found = Plaintext.permitted(security, target.resolve());
                Handshakes handshakes = certificates == null ? null : certificates.handshakes(security.allowedNames());
                loop.execute(() -> dial(target, found, 0, handshakes));
            } catch (IOException e) {
                loop.execute(() -> fail(e.getMessage()));
            }
        }

        private void dial(Address target, List<InetSocketAddress> found, int index, @Nullable Handshakes handshakes) {
            if (ended) return;
            ChannelFuture connecting = new Bootstrap()
                    .group(loop.events())
                    .channelFactory((ChannelFactory<Channel>) loop::newSocket)
                    .disableResolver()
                    .option(ChannelOption.TCP_NODELAY, true)
                    .option(ChannelOption.SO_KEEPALIVE, true)
                    .option(ChannelOption.AUTO_READ, false)
                    .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) CONNECT_MILLIS / Math.min(found.size(), 4))
                    .handler(new ChannelInboundHandlerAdapter())
                    .connect(found.get(index));
            Channel socket = connecting.channel();
            channel = socket;
            track(socket);
            connecting.addListener(done -> loop.execute(() -> {
                if (ended) return;
                if (done.isSuccess()) {
                    Handshake tls = handshakes == null ? null : handshakes.dial(socket.alloc(), target);
                    NettyConnection.start(loop, socket, tls, this::opened, this::fail);
                } else if (index + 1 < found.size()) {
                    dial(target, found, index + 1, handshakes);
                } else {
                    fail(done.cause().getMessage());
                }
            }));
        }

        private Receiver opened(Connection connection) {
            ended = true;
            deadline.cancel();
            return onOpened.apply(connection);
        }

        private void fail(@Nullable String why) {
            if (ended) return;
            ended = true;
            deadline.cancel();
            if (channel != null) channel.close();
            onFailed.accept(new IOException("cannot connect to " + address + ": " + why));
        }
    }
}
