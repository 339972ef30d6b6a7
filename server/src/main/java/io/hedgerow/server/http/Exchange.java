package io.hedgerow.server.http;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.codec.http2.Http2Headers;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One request and its response, in either version of HTTP. Headers take HTTP/2's form. It must be used on its {@link
 * #loop}, and ignores writes once the response has ended or the client has gone.
 */
public abstract class Exchange {
    private static final int WRITABLE_BELOW_BYTES = 256 * 1024;

    private final Http2Headers request;
    private final EventLoop loop;
    private final ResponseBudget.Account account;
    private Receiver receiver = Receiver.NONE;
    private long unsentBytes;
    private boolean over;

    Exchange(Http2Headers request, EventLoop loop, ResponseBudget.Account account) {
        this.request = request;
        this.loop = loop;
        this.account = account;
    }

    public abstract boolean isHttp2();

    abstract ChannelFuture sendHead(Http2Headers head);

    abstract ChannelFuture sendData(ByteBuf bytes);

    abstract ChannelFuture sendEnd(@Nullable Http2Headers trailers);

    abstract void sendCancel();

    public final EventLoop loop() {
        return loop;
    }

    public final String method() {
        return header(":method");
    }

    /** The path as it was sent, without its query. */
    public final String path() {
        String target = header(":path");
        int query = target.indexOf('?');
        return query < 0 ? target : target.substring(0, query);
    }

    /**
     * The values of a query parameter.
     *
     * @throws IllegalArgumentException if the query has a broken escape
     */
    public final List<String> parameters(String name) {
        return new QueryStringDecoder(header(":path")).parameters().getOrDefault(name, List.of());
    }

    /** A header by its name in lower case, or empty. */
    public final String header(CharSequence name) {
        return request.get(name, "").toString();
    }

    /** Starts the response. */
    public final void begin(Http2Headers head) {
        if (isOpen()) account.charge(sendHead(head), 0);
    }

    /** Sends part of the response's body, and takes over the buffer. */
    public final void write(ByteBuf bytes) {
        account.makeRoom();
        if (!isOpen()) {
            bytes.release();
            return;
        }
        int length = bytes.readableBytes();
        unsentBytes += length;
        account.charge(sendData(bytes), length).addListener(sent -> {
            boolean wasWritable = isWritable();
            unsentBytes -= length;
            // Later, because this may run inside a flush.
            if (!wasWritable && isWritable()) loop.execute(() -> receiver.writable());
        });
    }

    /** Ends the response. In HTTP/2, trailers with a status may stand for a response that was never begun. */
    public final void end(@Nullable Http2Headers trailers) {
        if (over) return;
        over = true;
        receiver = Receiver.NONE;
        if (!account.isDropped()) account.charge(sendEnd(trailers), 0);
    }

    /** Breaks the response off, and tells the receiver that it was aborted. */
    public final void cancel() {
        if (over) return;
        abort();
        sendCancel();
    }

    /** False while the client is behind. A producer should then wait for {@link Receiver#writable}. */
    public final boolean isWritable() {
        return unsentBytes < WRITABLE_BELOW_BYTES && !account.isDropped();
    }

    public final long unsentBytes() {
        return unsentBytes;
    }

    final void route(Function<Exchange, Receiver> router) {
        account.makeRoom();
        if (account.isDropped()) return;
        Receiver chosen = router.apply(this);
        if (!over) receiver = chosen;
    }

    final Receiver receiver() {
        return receiver;
    }

    final void abort() {
        Receiver told = receiver;
        over = true;
        receiver = Receiver.NONE;
        told.aborted();
    }

    private boolean isOpen() {
        return !over && !account.isDropped();
    }
}
