package io.hedgerow.server.rpc;

import com.google.protobuf.Message;
import io.hedgerow.server.http.Body;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.server.http.Response;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A call in the gateway's encoding. The request's body holds its messages; a streamed response has one line for each of
 * its own. A stream's requests are taken as they arrive.
 */
public final class GatewayCall extends Call {
    private final int maxBodyBytes;
    private final Body body = new Body();
    private final ObjectEnds ends = new ObjectEnds();
    private boolean anyRequest;
    private boolean begun;

    private GatewayCall(Exchange exchange, Method method, int maxMessageBytes) {
        super(exchange, method);
        // Room for base64, and for the names of fields.
        maxBodyBytes = 2 * maxMessageBytes;
        onEnd(body::take);
    }

    public static Call start(Exchange exchange, Method method, int maxMessageBytes) {
        return new GatewayCall(exchange, method, maxMessageBytes).start();
    }

    @Override
    public String metadata(String name) {
        return exchange.header("grpc-metadata-" + name);
    }

    @Override
    public void data(ByteBuf bytes) {
        attempt(() -> {
            while (bytes.isReadable() && !hasEnded()) {
                int end = method.shape() == Method.Shape.BOTH_STREAM ? bytes.forEachByte(ends) : -1;
                int count = end < 0 ? bytes.readableBytes() : end + 1 - bytes.readerIndex();
                if (body.length() + count > maxBodyBytes) {
                    throw Code.INVALID_ARGUMENT.because("etcdserver: request is too large");
                }
                if (!body.append(bytes, count)) throw overloaded();
                if (end >= 0) deliverBody();
            }
        });
    }

    @Override
    public void requestEnded() {
        attempt(() -> {
            deliverBody();
            if (!anyRequest && method.shape() != Method.Shape.BOTH_STREAM) deliver(method.request());
            deliverEnd();
        });
    }

    private void deliverBody() {
        Optional<Message> request =
                Json.parseRequest(StandardCharsets.UTF_8.decode(body.take()).toString(), method.request());
        anyRequest |= request.isPresent();
        request.ifPresent(this::deliver);
    }

    @Override
    void encode(Message response) {
        if (method.shape() == Method.Shape.UNARY)
            Response.json(200, Json.print(response)).sendTo(exchange);
        else writeLine("{\"result\":" + Json.print(response) + "}");
    }

    @Override
    void encodeEnd(@Nullable RpcException failure) {
        if (failure == null) {
            if (method.shape() != Method.Shape.UNARY) begin();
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
