package io.hedgerow.internal.net;

import io.netty.channel.DefaultSelectStrategyFactory;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SingleThreadEventLoop;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.EventExecutorChooserFactory;
import io.netty.util.concurrent.EventExecutorChooserFactory.EventExecutorChooser;
import io.netty.util.concurrent.ThreadPerTaskExecutor;
import java.nio.channels.spi.SelectorProvider;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;

/** The two kinds of socket, and their event loops, made with only the calls that both Netty 4.1 and 4.2 have. */
enum Sockets {
    EPOLL,
    NIO;

    /** Epoll's jars reach into the other jars' internals, so they are safe only beside those of their own release. */
    static Sockets best() {
        return NettyJars.suitEpoll() && Epoll.isAvailable() ? EPOLL : NIO;
    }

    SocketChannel newSocket() {
        return this == EPOLL ? new EpollSocketChannel() : new NioSocketChannel();
    }

    ServerSocketChannel newServerSocket() {
        return this == EPOLL ? new EpollServerSocketChannel() : new NioServerSocketChannel();
    }

    /** Netty 4.1 makes a loop only as part of a group. On 4.2 these groups wrap its ordinary loop. */
    SingleThreadEventLoop newLoop(ThreadFactory threads) {
        Executor starter = new ThreadPerTaskExecutor(threads);
        EventExecutorChooserFactory detach = Sockets::detachOnlyLoop;
        EventLoopGroup group = this == EPOLL
                ? new EpollEventLoopGroup(1, starter, detach, DefaultSelectStrategyFactory.INSTANCE)
                : new NioEventLoopGroup(
                        1, starter, detach, SelectorProvider.provider(), DefaultSelectStrategyFactory.INSTANCE);
        return (SingleThreadEventLoop) group.next();
    }

    /**
     * A group hears of its members' ends through a global thread, which would outlive the node and delay the JVM's exit
     * by a second. So the group is left with a member that never starts, before it begins to listen.
     */
    private static EventExecutorChooser detachOnlyLoop(EventExecutor[] members) {
        EventExecutor loop = members[0];
        members[0] = new DefaultEventExecutor();
        return () -> loop;
    }
}
