package io.hedgerow.server.http;

import io.hedgerow.server.memory.Memory;
import io.hedgerow.server.memory.Pool;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.codec.http2.Http2Headers;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One request and its response, in either version of HTTP. Headers take HTTP/2's form. It must be used on its
 * connection's loop, and ignores writes once the response has ended or the client has gone.
 */
public abstract class Exchange {
    private static final int WRITABLE_BELOW_BYTES = 256 * 1024;
    private static final int OVERHEAD_BYTES = 768;
    private static final int HEADER_OVERHEAD_BYTES = 64;

    private final Http2Headers request;
    private final EventLoop loop;
    private final ClientConnection client;
    private final ResponseBudget.Account account;
    private Receiver receiver = Receiver.NONE;
    private Pool.@Nullable Share share;
    private long unsentBytes;
    private boolean over;
    private boolean released;

    Exchange(Http2Headers request, EventLoop loop, ClientConnection client) {
        this.request = request;
        this.loop = loop;
        this.client = client;
        account = client.account;
        client.exchangeBegan();
    }

    public abstract boolean isHttp2();

    abstract ChannelFuture sendHead(Http2Headers head);

    abstract ChannelFuture sendData(ByteBuf bytes);

    abstract ChannelFuture sendEnd(@Nullable Http2Headers trailers);

    abstract void sendCancel();

    /** Runs a task on the loop. Any thread may call. An {@link Error} in it stops the server. */
    public final void execute(Runnable task) {
        client.execute(task);
    }

    /** The same after a delay, whether or not the exchange has ended by then. */
    public final Future<?> schedule(long delayNanos, Runnable task) {
        Fuse fuse = client.fuse;
        return loop.schedule(() -> fuse.run(task), delayNanos, TimeUnit.NANOSECONDS);
    }

    /** Stops the server if a failure was caused by an {@link Error}, which a future would otherwise keep to itself. */
    public final void stopOnError(@Nullable Throwable failure) {
        client.fuse.check(failure);
    }

    public final Memory memory() {
        return client.memory;
    }

    /** Counts this exchange in a pool, and in no other, until its response has been sent. False if there is no room. */
    public final boolean chargeTo(Pool pool) {
        if (released) return false;
        long bytes = OVERHEAD_BYTES;
        for (Map.Entry<CharSequence, CharSequence> header : request)
            bytes += (long) HEADER_OVERHEAD_BYTES
                    + header.getKey().length()
                    + header.getValue().length();
        Pool.Share taken = pool.open();
        if (!taken.tryTake(bytes)) return false;
        if (share != null) share.close();
        share = taken;
        return true;
    }

    /** Lets the exchange be cancelled, when memory is short, if the client stalls from now on. */
    public final void awaitClient() {
        if (share != null) share.awaitClient(this::cancelSoon);
    }

    public final void stopAwaitingClient() {
        if (share != null) share.stopAwaiting();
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

    /** The client's certificate, as the handshake verified it. Empty unless the port demands one. */
    public final Optional<X509Certificate> clientCertificate() {
        return client.certificate();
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
            boolean wasBehind = isBehind();
            unsentBytes -= length;
            // Later, because this may run inside a flush.
            if (wasBehind && !isBehind()) execute(() -> receiver.writable());
        });
    }

    /** Ends the response. In HTTP/2, trailers with a status may stand for a response that was never begun. */
    public final void end(@Nullable Http2Headers trailers) {
        if (over) return;
        over = true;
        receiver = Receiver.NONE;
        account.forget(this);
        if (account.isDropped() || client.fuse.isBlown()) {
            release();
            return;
        }
        awaitClient();
        account.charge(sendEnd(trailers), 0).addListener(sent -> release());
    }

    /** Breaks the response off, and tells the receiver that it was aborted. */
    public final void cancel() {
        if (over) return;
        abort();
        sendCancel();
    }

    /** Breaks the response off, even if only its sending is left. Any thread may call. */
    public final void cancelSoon() {
        execute(() -> {
            if (released) return;
            abort();
            sendCancel();
        });
    }

    /** False while the client is behind, or many others are. A producer should then wait for {@link Receiver#writable}. */
    public final boolean isWritable() {
        return isOpen() && !isBehind() && account.hasRoomFor(this);
    }

    public final long unsentBytes() {
        return unsentBytes;
    }

    final void route(Function<Exchange, Receiver> router) {
        account.makeRoom();
        if (!isOpen()) return;
        Receiver chosen = router.apply(this);
        if (!over) receiver = chosen;
    }

    final Receiver receiver() {
        return client.fuse.isBlown() ? Receiver.NONE : receiver;
    }

    final void abort() {
        Receiver told = receiver;
        over = true;
        receiver = Receiver.NONE;
        account.forget(this);
        release();
        told.aborted();
    }

    private void release() {
        if (released) return;
        released = true;
        if (share != null) share.close();
        client.exchangeEnded();
    }

    private boolean isBehind() {
        return unsentBytes >= WRITABLE_BELOW_BYTES;
    }

    private boolean isOpen() {
        return !over && !account.isDropped() && !client.fuse.isBlown();
    }
}
