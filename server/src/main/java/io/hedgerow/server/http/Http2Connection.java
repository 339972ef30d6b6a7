package io.hedgerow.server.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.AbstractHttp2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.DefaultHttp2Connection;
import io.netty.handler.codec.http2.DefaultHttp2LocalFlowController;
import io.netty.handler.codec.http2.DefaultHttp2RemoteFlowController;
import io.netty.handler.codec.http2.Http2Connection.PropertyKey;
import io.netty.handler.codec.http2.Http2ConnectionDecoder;
import io.netty.handler.codec.http2.Http2ConnectionEncoder;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2EventAdapter;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.handler.codec.http2.UniformStreamByteDistributor;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Serves an HTTP/2 connection. Netty does the framing and flow control; each stream becomes an {@link Exchange}. */
final class Http2Connection extends Http2ConnectionHandler {
    private static final int MAX_STREAMS = 65_536;
    private static final int STREAM_WINDOW_BYTES = 1 << 20;
    private static final int CONNECTION_WINDOW_BYTES = 8 << 20;

    private final Function<Exchange, Receiver> router;
    private final ClientConnection client;
    private final PropertyKey exchangeKey = connection().newKey();
    private @Nullable Flusher flusher;

    private Http2Connection(
            Http2ConnectionDecoder decoder,
            Http2ConnectionEncoder encoder,
            Http2Settings settings,
            Function<Exchange, Receiver> router,
            ClientConnection client) {
        super(decoder, encoder, settings);
        this.router = router;
        this.client = client;
        Events events = new Events();
        decoder.frameListener(events);
        connection().addListener(events);
    }

    static Http2Connection serving(Function<Exchange, Receiver> router, ClientConnection client) {
        return new Builder(router, client).handler();
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) throws Exception {
        flusher = new Flusher(context.channel(), client);
        super.handlerAdded(context);
        connection()
                .local()
                .flowController()
                .incrementWindowSize(connection().connectionStream(), CONNECTION_WINDOW_BYTES);
        flushSoon();
    }

    /** Netty would turn an {@link Error} into the end of one stream or connection. */
    @Override
    public void onError(ChannelHandlerContext context, boolean outbound, Throwable cause) {
        client.fuse.check(cause);
        super.onError(context, outbound, cause);
    }

    private void flushSoon() {
        Objects.requireNonNull(flusher).soon();
    }

    private final class Events extends Http2EventAdapter {
        @Override
        public void onHeadersRead(
                ChannelHandlerContext context,
                int id,
                Http2Headers headers,
                int dependency,
                short weight,
                boolean exclusive,
                int padding,
                boolean last) {
            Http2Stream stream = connection().stream(id);
            Exchange exchange = stream.getProperty(exchangeKey);
            if (exchange == null) {
                exchange = new StreamExchange(context, stream, headers);
                stream.setProperty(exchangeKey, exchange);
                exchange.route(router);
            }
            if (last) exchange.receiver().requestEnded();
        }

        @Override
        public int onDataRead(ChannelHandlerContext context, int id, ByteBuf data, int padding, boolean last) {
            int consumed = data.readableBytes() + padding;
            Exchange exchange = connection().stream(id).getProperty(exchangeKey);
            if (exchange != null) {
                exchange.receiver().data(data);
                if (last) exchange.receiver().requestEnded();
            }
            return consumed;
        }

        @Override
        public void onStreamClosed(Http2Stream stream) {
            Exchange exchange = stream.getProperty(exchangeKey);
            if (exchange != null) exchange.abort();
        }
    }

    private final class StreamExchange extends Exchange {
        private final ChannelHandlerContext context;
        private final Http2Stream stream;

        StreamExchange(ChannelHandlerContext context, Http2Stream stream, Http2Headers request) {
            super(request, context.channel().eventLoop(), client);
            this.context = context;
            this.stream = stream;
        }

        @Override
        public boolean isHttp2() {
            return true;
        }

        @Override
        ChannelFuture sendHead(Http2Headers head) {
            flushSoon();
            return encoder().writeHeaders(context, stream.id(), head, 0, false, context.newPromise());
        }

        @Override
        ChannelFuture sendData(ByteBuf bytes) {
            flushSoon();
            return encoder().writeData(context, stream.id(), bytes, 0, false, context.newPromise());
        }

        @Override
        ChannelFuture sendEnd(@Nullable Http2Headers trailers) {
            ChannelFuture ended = trailers == null
                    ? encoder().writeData(context, stream.id(), Unpooled.EMPTY_BUFFER, 0, true, context.newPromise())
                    : encoder().writeHeaders(context, stream.id(), trailers, 0, true, context.newPromise());
            if (stream.state().remoteSideOpen()) ended.addListener(done -> execute(this::declineRestOfRequest));
            flushSoon();
            return ended;
        }

        @Override
        void sendCancel() {
            reset(Http2Error.CANCEL);
        }

        private void declineRestOfRequest() {
            if (stream.state().remoteSideOpen()) reset(Http2Error.NO_ERROR);
        }

        private void reset(Http2Error why) {
            client.account.charge(resetStream(context, stream.id(), why.code(), context.newPromise()), 0);
            flushSoon();
        }
    }

    private static final class Builder extends AbstractHttp2ConnectionHandlerBuilder<Http2Connection, Builder> {
        private final Function<Exchange, Receiver> router;
        private final ClientConnection client;

        Builder(Function<Exchange, Receiver> router, ClientConnection client) {
            this.router = router;
            this.client = client;
        }

        Http2Connection handler() {
            DefaultHttp2Connection streams = new DefaultHttp2Connection(true);
            streams.remote()
                    .flowController(
                            new DefaultHttp2RemoteFlowController(streams, new UniformStreamByteDistributor(streams)));
            streams.local().flowController(new DefaultHttp2LocalFlowController(streams));
            return connection(streams)
                    .initialSettings(Http2Settings.defaultSettings()
                            .maxConcurrentStreams(MAX_STREAMS)
                            .initialWindowSize(STREAM_WINDOW_BYTES))
                    // An honest client resets every stream at once when its deadlines pass together.
                    .decoderEnforceMaxRstFramesPerWindow(MAX_STREAMS, 1)
                    .encoderEnforceMaxRstFramesPerWindow(MAX_STREAMS, 1)
                    .gracefulShutdownTimeoutMillis(0)
                    .build();
        }

        @Override
        protected Http2Connection build(
                Http2ConnectionDecoder decoder, Http2ConnectionEncoder encoder, Http2Settings settings)
                throws Http2Exception {
            return new Http2Connection(decoder, encoder, settings, router, client);
        }
    }
}
