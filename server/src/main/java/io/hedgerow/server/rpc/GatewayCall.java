package io.hedgerow.server.rpc;

import com.google.protobuf.Message;
import io.hedgerow.server.http.Body;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Response;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * A call in the gateway's encoding. The request's body holds its messages; a streamed response has one line for each of
 * its own. A stream's requests are taken as they arrive.
 */
public final class GatewayCall extends Call {
    private static final String BEFORE_RESULT = "{\"result\":";
    private static final String AFTER_RESULT = "}\n";

    private final int maxBodyBytes;
    private final Body body;
    private final ObjectEnds ends = new ObjectEnds();
    private boolean begun;

    private GatewayCall(Exchange exchange, Method method, int maxMessageBytes) {
        super(exchange, method);
        // Room for base64, and for the names of fields.
        maxBodyBytes = 2 * maxMessageBytes;
        body = new Body(exchange);
        onEnd(body::take);
    }

    public static Call start(Exchange exchange, Method method, int maxMessageBytes) {
        return new GatewayCall(exchange, method, maxMessageBytes).start();
    }

    @Override
    public String metadata(String name) {
        String value = exchange.header("grpc-metadata-" + name);
        // The one header that etcd's gateway passes on under its own name.
        return value.isEmpty() && name.equals("authorization") ? exchange.header(name) : value;
    }

    @Override
    public void data(ByteBuf bytes) {
        attempt(() -> {
            while (bytes.isReadable() && !hasEnded()) readSome(bytes);
        });
    }

    /** A stream's message that arrives whole needs no room among the requests, and nor does the line break after it. */
    private void readSome(ByteBuf bytes) {
        boolean streamed = method.shape() == Method.Shape.BOTH_STREAM;
        boolean between = streamed && body.length() == 0;
        if (between && bytes.forEachByte(next -> next == '\n' || next == '\r') < 0) {
            bytes.skipBytes(bytes.readableBytes());
            return;
        }
        int end = streamed ? bytes.forEachByte(ends) : -1;
        int count = end < 0 ? bytes.readableBytes() : end + 1 - bytes.readerIndex();
        if (body.length() + count > maxBodyBytes)
            throw Code.INVALID_ARGUMENT.because("etcdserver: request is too large");
        if (between && end >= 0) {
            deliverText(ByteBuffer.wrap(ByteBufUtil.getBytes(bytes.readSlice(count))));
        } else if (!body.append(bytes, count, maxBodyBytes)) {
            throw overloaded();
        } else if (end >= 0) {
            deliverText(body.take());
        }
    }

    @Override
    public void requestEnded() {
        attempt(() -> {
            deliverText(body.take());
            if (!wasRequested() && method.shape() != Method.Shape.BOTH_STREAM) deliver(method.request());
            deliverEnd();
        });
    }

    @SuppressWarnings("ByteBufferBackingArray") // a body wraps its array from the start
    private void deliverText(ByteBuffer text) {
        if (!text.hasRemaining() && method.shape() == Method.Shape.BOTH_STREAM) return;
        deliver(
                MemoryEstimate.ofJson(text),
                () -> Json.parseRequest(
                        new String(text.array(), 0, text.limit(), StandardCharsets.UTF_8), method.request()));
    }

    @Override
    public long largestReply() {
        return Long.MAX_VALUE;
    }

    @Override
    void writeWhole(Message response) {
        String json = Json.print(response);
        write((isStreamed() ? BEFORE_RESULT + json + AFTER_RESULT : json).getBytes(StandardCharsets.UTF_8), true);
    }

    @Override
    Pieces encode(Reply reply) {
        return isStreamed() ? new JsonPieces(BEFORE_RESULT, reply, AFTER_RESULT) : new JsonPieces("", reply, "");
    }

    @Override
    void write(byte[] piece, boolean whole) {
        if (whole && !isStreamed()) {
            new Response(200, Response.JSON, piece).sendTo(exchange);
            return;
        }
        begin();
        exchange.write(Unpooled.wrappedBuffer(piece));
    }

    private boolean isStreamed() {
        return method.shape() != Method.Shape.UNARY;
    }

    @Override
    void encodeEnd(@Nullable RpcException failure) {
        if (failure == null) {
            if (isStreamed()) begin();
            exchange.end(null);
            return;
        }
        int code = failure.code().number();
        int status = failure.code().httpStatus();
        String message = Json.quote(failure.description());
        if (begun) {
            String phrase = Json.quote(HttpResponseStatus.valueOf(status).reasonPhrase());
            writeLine("{\"error\":{\"grpc_code\":" + code + ",\"http_code\":" + status + ",\"message\":" + message
                    + ",\"http_status\":" + phrase + "}}");
            exchange.end(null);
        } else {
            Response.json(status, "{\"error\":" + message + ",\"code\":" + code + ",\"message\":" + message + "}")
                    .sendTo(exchange);
        }
    }

    private void writeLine(String json) {
        begin();
        exchange.write(Unpooled.wrappedBuffer((json + "\n").getBytes(StandardCharsets.UTF_8)));
    }

    private void begin() {
        if (!begun) exchange.begin(Response.head(200, Response.JSON));
        begun = true;
    }
}
