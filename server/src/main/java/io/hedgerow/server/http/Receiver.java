package io.hedgerow.server.http;

import io.netty.buffer.ByteBuf;

/** Gets what happens to one {@link Exchange}, on its event loop. Nothing is delivered once the response has ended. */
public interface Receiver {
    /** Ignores the rest of a request. */
    Receiver NONE = new Receiver() {};

    /** The next bytes of the request's body, valid only during this call. */
    default void data(ByteBuf bytes) {}

    default void requestEnded() {}

    /** The client has caught up with what was written. */
    default void writable() {}

    /** The client went away before the response ended. */
    default void aborted() {}
}
