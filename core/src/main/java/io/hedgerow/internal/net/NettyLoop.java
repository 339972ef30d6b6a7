package io.hedgerow.internal.net;

import io.hedgerow.internal.env.Fuse;
import io.hedgerow.internal.env.Loop;
import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadEventLoop;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One Netty event loop, on epoll where that can be used. Its thread keeps the JVM alive until it is closed. */
public final class NettyLoop implements Loop, AutoCloseable {
    private static final long ORIGIN = System.nanoTime() - TimeUnit.DAYS.toNanos(1);
    private static final long CLOSE_MILLIS = 2_000;

    final SendBuffer sendBuffer = new SendBuffer();

    private final String name;
    private final Sockets sockets;
    private final SingleThreadEventLoop events;
    private final String job;
    private final Fuse fuse;
    private final List<NettyLoop> siblings = new CopyOnWriteArrayList<>();
    private final boolean ownsFuse;
    private volatile @Nullable Thread thread;
    private volatile boolean closed;

    /** The thread will be called {@code hedgerow-NODE-loop}. */
    public NettyLoop(String nodeName) {
        this(nodeName, Sockets.best());
    }

    NettyLoop(String nodeName, Sockets sockets) {
        name = "hedgerow-" + nodeName;
        job = "loop";
        this.sockets = sockets;
        fuse = new Fuse(this::stopAtOnce);
        ownsFuse = true;
        LastWords.prepare();
        events = sockets.newLoop(this::newThread);
    }

    private NettyLoop(NettyLoop first, String job) {
        name = first.name;
        this.job = job;
        sockets = first.sockets;
        fuse = first.fuse;
        ownsFuse = false;
        events = new TaskLoop(this::newThread);
    }

    /** A further loop for tasks and timers alone. It has this one's fuse, and ends with it. Called on this loop. */
    public Loop newSibling(String siblingsJob) {
        NettyLoop sibling = new NettyLoop(this, siblingsJob);
        siblings.add(sibling);
        return sibling;
    }

    private Thread newThread(Runnable body) {
        Thread created = new FastThreadLocalThread(() -> live(body), name + "-" + job);
        created.setDaemon(false);
        thread = created;
        return created;
    }

    /** Every socket is closed before Netty returns. It ends of its own accord only after an error. */
    private void live(Runnable body) {
        Throwable unasked = new IllegalStateException("the end of the network's event loop");
        try {
            body.run();
            if (!closed) fuse.blow(unasked);
        } catch (Throwable failure) {
            fuse.blow(failure);
        }
        if (!ownsFuse) return;
        try {
            // Whoever ends the open calls must have every loop's state to itself.
            for (int index = 0; index < siblings.size(); index++)
                siblings.get(index).close();
        } finally {
            if (fuse.isBlown()) LastWords.announce(fuse);
        }
    }

    private void stopAtOnce() {
        closed = true;
        events.shutdownGracefully(0, 0, TimeUnit.MILLISECONDS);
    }

    @Override
    public Fuse fuse() {
        return fuse;
    }

    @Override
    public long nanoTime() {
        return System.nanoTime() - ORIGIN;
    }

    @Override
    public Timer schedule(long delayNanos, Runnable task) {
        if (closed) return () -> {};
        Future<?> scheduled = events.schedule(() -> fuse.run(task), delayNanos, TimeUnit.NANOSECONDS);
        return () -> scheduled.cancel(false);
    }

    @Override
    public void execute(Runnable task) {
        try {
            if (!closed) events.execute(() -> fuse.run(task));
        } catch (RejectedExecutionException e) {
            if (!closed) throw e;
        } catch (Error failure) {
            fuse.blow(failure); // the caller may be a future's callback, which would swallow it
            throw failure;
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

    /** Runs a task on the loop as it ends, for whatever reason. Giving the same task again changes nothing. */
    void atEnd(Runnable task) {
        execute(() -> events.addShutdownHook(task));
    }

    String name() {
        return name;
    }

    EventLoop events() {
        return events;
    }

    SocketChannel newSocket() {
        return sockets.newSocket();
    }

    ServerSocketChannel newServerSocket() {
        return sockets.newServerSocket();
    }
}
