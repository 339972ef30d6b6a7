package io.hedgerow.server.http;

import io.hedgerow.server.memory.Memory;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/** An exchange with no connection under it, which keeps its response. */
public final class RecordedExchange extends Exchange {
    private final Channel channel;
    private final StringBuilder body = new StringBuilder();
    private int status;

    public RecordedExchange(Channel channel) {
        this(channel, Memory.ofHeap());
    }

    public RecordedExchange(Channel channel, Memory memory) {
        super(
                new DefaultHttp2Headers(),
                channel.eventLoop(),
                new ClientConnection(
                        channel, memory, new Fuse(RecordedExchange::fail), new ResponseBudget(() -> Long.MAX_VALUE)));
        this.channel = channel;
    }

    private static void fail(Throwable cause) {
        LoggerFactory.getLogger(RecordedExchange.class).error("A server would stop here", cause);
    }

    /** Sends a whole request, in two parts. */
    public void post(Function<Exchange, Receiver> router, byte[] request) {
        route(router);
        int cut = request.length / 2;
        receiver().data(Unpooled.wrappedBuffer(request, 0, cut));
        receiver().data(Unpooled.wrappedBuffer(request, cut, request.length - cut));
        receiver().requestEnded();
    }

    public void hangUp() {
        abort();
    }

    /** Zero until the response begins. */
    public int status() {
        return status;
    }

    public String body() {
        return body.toString();
    }

    @Override
    public boolean isHttp2() {
        return false;
    }

    @Override
    ChannelFuture sendHead(Http2Headers head) {
        status = Integer.parseInt(head.status().toString());
        return channel.newSucceededFuture();
    }

    @Override
    ChannelFuture sendData(ByteBuf bytes) {
        body.append(bytes.toString(StandardCharsets.UTF_8));
        bytes.release();
        return channel.newSucceededFuture();
    }

    @Override
    ChannelFuture sendEnd(Http2Headers trailers) {
        return channel.newSucceededFuture();
    }

    @Override
    void sendCancel() {}
}
