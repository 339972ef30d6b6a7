package io.hedgerow.server.http;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayDeque;
import java.util.Locale;
import java.util.Queue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Serves an HTTP/1.x connection, one exchange at a time. Pipelined requests wait, and nothing more is read meanwhile. */
final class Http1Connection extends ChannelInboundHandlerAdapter {
    private final Function<Exchange, Receiver> router;
    private final ClientConnection client;
    private final Queue<HttpObject> backlog = new ArrayDeque<>();
    private @Nullable Http1Exchange current;

    Http1Connection(Function<Exchange, Receiver> router, ClientConnection client) {
        this.router = router;
        this.client = client;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        backlog.add((HttpObject) message);
        drain(context);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        client.execute(() -> drain(context));
    }

    private void drain(ChannelHandlerContext context) {
        while (!backlog.isEmpty() && !(backlog.peek() instanceof HttpRequest && isBusy(context))) {
            HttpObject next = backlog.remove();
            try {
                handle(context, next);
            } finally {
                ReferenceCountUtil.release(next);
            }
        }
        context.channel().config().setAutoRead(backlog.isEmpty());
    }

    private boolean isBusy(ChannelHandlerContext context) {
        return current != null || !context.channel().isWritable();
    }

    private void handle(ChannelHandlerContext context, HttpObject part) {
        if (part.decoderResult().isFailure()) {
            if (current == null) {
                context.write(new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.BAD_REQUEST));
            }
            context.writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT).addListener(ChannelFutureListener.CLOSE);
            return;
        }
        if (part instanceof HttpRequest request) {
            Http1Exchange exchange = new Http1Exchange(context, request);
            current = exchange;
            exchange.route(router);
        }
        if (part instanceof HttpContent content && current != null)
            current.receiver().data(content.content());
        if (part instanceof LastHttpContent && current != null)
            current.receiver().requestEnded();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        backlog.forEach(ReferenceCountUtil::release);
        backlog.clear();
        if (current != null) current.abort();
    }

    private static Http2Headers headersOf(HttpRequest request) {
        Http2Headers headers =
                new DefaultHttp2Headers(false).method(request.method().name()).path(request.uri());
        headers.authority(request.headers().get("host", ""));
        request.headers().forEach(header -> headers.add(header.getKey().toLowerCase(Locale.ROOT), header.getValue()));
        return headers;
    }

    private final class Http1Exchange extends Exchange {
        private final ChannelHandlerContext context;
        private final HttpVersion version;
        private final Flusher flusher;

        Http1Exchange(ChannelHandlerContext context, HttpRequest request) {
            super(headersOf(request), context.channel().eventLoop(), client);
            this.context = context;
            version = request.protocolVersion();
            flusher = new Flusher(context.channel(), client);
        }

        @Override
        public boolean isHttp2() {
            return false;
        }

        @Override
        ChannelFuture sendHead(Http2Headers head) {
            HttpResponse response = new DefaultHttpResponse(version, HttpResponseStatus.parseLine(head.status()));
            head.forEach(header -> {
                if (header.getKey().charAt(0) != ':') response.headers().add(header.getKey(), header.getValue());
            });
            if (!version.equals(HttpVersion.HTTP_1_0)) {
                HttpUtil.setTransferEncodingChunked(response, !HttpUtil.isContentLengthSet(response));
            } else if (header("connection").equalsIgnoreCase("keep-alive")) {
                HttpUtil.setKeepAlive(response, true);
            }
            flusher.soon();
            return context.write(response);
        }

        @Override
        ChannelFuture sendData(ByteBuf bytes) {
            flusher.soon();
            return context.write(new DefaultHttpContent(bytes));
        }

        @Override
        ChannelFuture sendEnd(@Nullable Http2Headers trailers) {
            ChannelFuture ended = context.writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT);
            current = null;
            if (!backlog.isEmpty()) client.execute(() -> drain(context));
            return ended;
        }

        @Override
        void sendCancel() {
            context.close();
        }
    }
}
