package io.hedgerow.internal.net;

import io.hedgerow.internal.env.Loop;
import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One Netty event loop, on epoll where that is present. Its thread keeps the JVM alive until it is closed. */
public final class NettyLoop implements Loop, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NettyLoop.class);
    private static final long ORIGIN = System.nanoTime() - TimeUnit.DAYS.toNanos(1);
    private static final long CLOSE_MILLIS = 2_000;

    private final String name;
    private final boolean epoll;
    private final EventLoop events;
    private volatile @Nullable Thread thread;
    private volatile boolean closed;

    /** The thread will be called {@code hedgerow-NODE-loop}. */
    public NettyLoop(String nodeName) {
        this(nodeName, Epoll.isAvailable());
    }

    NettyLoop(String nodeName, boolean epoll) {
        name = "hedgerow-" + nodeName;
        this.epoll = epoll;
        // Not a group of one: that reports its end through a global thread, which would outlive the node.
        events = new SingleThreadIoEventLoop(
                null, (ThreadFactory) this::newThread, epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    }

    private Thread newThread(Runnable body) {
        Thread created = new FastThreadLocalThread(body, name + "-loop");
        created.setDaemon(false);
        thread = created;
        return created;
    }

    @Override
    public long nanoTime() {
        return System.nanoTime() - ORIGIN;
    }

    @Override
    public Timer schedule(long delayNanos, Runnable task) {
        if (closed) return () -> {};
        Future<?> scheduled = events.schedule(() -> runTimer(task), delayNanos, TimeUnit.NANOSECONDS);
        return () -> scheduled.cancel(false);
    }

    /** Netty would keep a failure in a future that nobody reads. */
    private void runTimer(Runnable task) {
        try {
            task.run();
        } catch (Throwable e) {
            LOG.error("A timer failed on {}-loop", name, e);
        }
    }

    @Override
    public void execute(Runnable task) {
        try {
            if (!closed) events.execute(task);
        } catch (RejectedExecutionException e) {
            if (!closed) throw e;
        }
    }

    /** Closes every socket on the loop, and waits a bounded time for its thread to end. It may be repeated. */
    @Override
    public void close() {
        closed = true;
        events.shutdownGracefully(0, CLOSE_MILLIS, TimeUnit.MILLISECONDS);
        Thread running = thread;
        if (running == null || events.inEventLoop()) return;
        boolean interrupted = Thread.interrupted();
        try {
            running.join(CLOSE_MILLIS);
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) Thread.currentThread().interrupt();
    }

    String name() {
        return name;
    }

    EventLoop events() {
        return events;
    }

    SocketChannel newSocket() {
        return epoll ? new EpollSocketChannel() : new NioSocketChannel();
    }

    ServerSocketChannel newServerSocket() {
        return epoll ? new EpollServerSocketChannel() : new NioServerSocketChannel();
    }
}
