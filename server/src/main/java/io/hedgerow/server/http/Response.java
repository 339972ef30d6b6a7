package io.hedgerow.server.http;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import java.nio.charset.StandardCharsets;

/** A response that is sent whole. */
public record Response(int status, String contentType, byte[] body) {
    public static final String JSON = "application/json";

    private static final String POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'";

    public static Response text(int status, String line) {
        return new Response(status, "text/plain; charset=utf-8", (line + "\n").getBytes(StandardCharsets.UTF_8));
    }

    public static Response json(int status, String json) {
        return new Response(status, JSON, json.getBytes(StandardCharsets.UTF_8));
    }

    /** The headers that every response but gRPC's starts with. */
    public static Http2Headers head(int status, String contentType) {
        return new DefaultHttp2Headers()
                .status(Integer.toString(status))
                .add("content-type", contentType)
                .add("cache-control", "no-store")
                .add("x-content-type-options", "nosniff")
                .add("content-security-policy", POLICY);
    }

    public void sendTo(Exchange exchange) {
        exchange.begin(head(status, contentType).addInt("content-length", body.length));
        if (!exchange.method().equals("HEAD")) exchange.write(Unpooled.wrappedBuffer(body));
        exchange.end(null);
    }
}
