/** The replication library. Begin with {@link io.hedgerow.Hedgerow}. */
@SuppressWarnings("module") // the simulator is built after this module
module io.hedgerow {
    requires transitive org.jspecify;
    requires io.netty.buffer;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.transport;
    requires io.netty.transport.classes.epoll;
    requires io.netty.transport.unix.common;
    requires java.naming;
    requires org.jctools.core;
    requires org.slf4j;

    exports io.hedgerow;
    exports io.hedgerow.api;
    exports io.hedgerow.files;
    exports io.hedgerow.spi;
    exports io.hedgerow.tls;
    exports io.hedgerow.typed;

    // The simulator runs the shipped runtime on parts of its own.
    exports io.hedgerow.internal.client to
            io.hedgerow.sim;
    exports io.hedgerow.internal.consensus to
            io.hedgerow.sim;
    exports io.hedgerow.internal.env to
            io.hedgerow.sim;
    exports io.hedgerow.internal.future to
            io.hedgerow.sim;
    exports io.hedgerow.internal.invariant to
            io.hedgerow.sim;
    exports io.hedgerow.internal.link to
            io.hedgerow.sim;
    exports io.hedgerow.internal.net to
            io.hedgerow.sim;
    exports io.hedgerow.internal.node to
            io.hedgerow.sim;
    exports io.hedgerow.internal.settings to
            io.hedgerow.sim;
    exports io.hedgerow.internal.wal to
            io.hedgerow.sim;
    exports io.hedgerow.internal.wire to
            io.hedgerow.sim;
}
