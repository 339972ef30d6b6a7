package io.hedgerow.server.rpc;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.DiscardUnknownFieldsParser;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import io.hedgerow.server.http.Body;
import io.hedgerow.server.http.Exchange;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.ReadOnlyHttp2Headers;
import io.netty.util.AsciiString;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A call in gRPC's encoding: each message follows a compression flag and its length, and trailers give the status. */
public final class GrpcCall extends Call {
    private static final int PREFIX_BYTES = 5;
    private static final int MAX_DESCRIPTION_BYTES = 1024;
    private static final String NO_COMPRESSION = "identity";
    private static final String GZIP = "gzip";
    private static final long LENGTH_BITS = 0xFFFF_FFFFL;

    /** A client gives up at its deadline, which comes a little before the same deadline here. */
    private static final int DEADLINE_SLACK_DIVISOR = 20;

    private static final Http2Headers HEAD = ReadOnlyHttp2Headers.serverHeaders(
            false, AsciiString.of("200"), AsciiString.of("content-type"), AsciiString.of("application/grpc"));
    private static final Http2Headers OK =
            ReadOnlyHttp2Headers.trailers(false, AsciiString.of("grpc-status"), AsciiString.of("0"));

    private final int maxMessageBytes;
    private final Body partial;
    private long prefix;
    private int prefixBytes;
    private boolean begun;
    private long startedAt;
    private long patienceNanos = Long.MAX_VALUE;

    private GrpcCall(Exchange exchange, Method method, int maxMessageBytes) {
        super(exchange, method);
        this.maxMessageBytes = maxMessageBytes;
        partial = new Body(exchange);
        onEnd(partial::take);
    }

    public static boolean isGrpc(Exchange exchange) {
        return exchange.isHttp2() && exchange.header("content-type").startsWith("application/grpc");
    }

    public static Call start(Exchange exchange, Method method, int maxMessageBytes) {
        GrpcCall call = new GrpcCall(exchange, method, maxMessageBytes);
        call.attempt(call::watchDeadline);
        return call.start();
    }

    /** A client that is frozen or cut off cannot cancel, and might be granted a lock that it has given up on. */
    private void watchDeadline() {
        String timeout = metadata("grpc-timeout");
        if (timeout.isEmpty()) return;
        long nanos = GrpcTimeout.nanos(timeout)
                .orElseThrow(() -> Code.INTERNAL.because("hedgerow: malformed grpc-timeout: " + timeout));
        startedAt = System.nanoTime();
        patienceNanos = nanos - nanos / DEADLINE_SLACK_DIVISOR;
        Future<?> deadline = exchange.schedule(nanos, exchange::cancel);
        onEnd(() -> deadline.cancel(false));
    }

    @Override
    boolean isOutOfTime() {
        return System.nanoTime() - startedAt >= patienceNanos;
    }

    @Override
    public String metadata(String name) {
        return exchange.header(name);
    }

    @Override
    public void data(ByteBuf bytes) {
        attempt(() -> {
            while (bytes.isReadable() && !hasEnded()) readSome(bytes);
        });
    }

    private void readSome(ByteBuf bytes) {
        for (; prefixBytes < PREFIX_BYTES; prefixBytes++) {
            if (!bytes.isReadable()) return;
            prefix = prefix << Byte.SIZE | bytes.readUnsignedByte();
        }
        int missing = messageLength() - partial.length();
        if (partial.length() == 0 && bytes.readableBytes() >= missing) {
            parse(bytes.readSlice(missing).nioBuffer());
            return;
        }
        int count = Math.min(missing, bytes.readableBytes());
        if (!partial.append(bytes, count, messageLength())) throw overloaded();
        if (count == missing) parse(partial.take());
    }

    private int messageLength() {
        long flag = prefix >>> Integer.SIZE;
        if (flag > 1 || (flag == 1 && !namesCompression())) {
            throw Code.INTERNAL.because("hedgerow: the request has an invalid compressed flag");
        }
        if (flag == 1 && !metadata("grpc-encoding").equals(GZIP)) {
            throw Code.UNIMPLEMENTED.because("hedgerow: requests may be compressed only with gzip");
        }
        long length = prefix & LENGTH_BITS;
        if (length > maxMessageBytes) {
            throw Code.RESOURCE_EXHAUSTED.because(
                    "grpc: received message larger than max (" + length + " vs. " + maxMessageBytes + ")");
        }
        return (int) length;
    }

    private boolean namesCompression() {
        String encoding = metadata("grpc-encoding");
        return !encoding.isEmpty() && !encoding.equals(NO_COMPRESSION);
    }

    private void parse(ByteBuffer received) {
        ByteBuffer message = prefix > LENGTH_BITS ? Gzip.inflate(received, partial, maxMessageBytes) : received;
        prefix = 0;
        prefixBytes = 0;
        deliver(MemoryEstimate.ofProto(message, method.request()), () -> Optional.of(read(message)));
    }

    private Message read(ByteBuffer message) {
        try {
            return DiscardUnknownFieldsParser.wrap(method.request().getParserForType())
                    .parseFrom(message);
        } catch (InvalidProtocolBufferException malformed) {
            throw Code.INTERNAL.because("hedgerow: malformed request: " + malformed.getMessage());
        }
    }

    @Override
    public void requestEnded() {
        attempt(() -> {
            if (prefixBytes > 0) throw Code.INTERNAL.because("hedgerow: the request was cut short");
            deliverEnd();
        });
    }

    @Override
    public long largestReply() {
        return Integer.MAX_VALUE;
    }

    @Override
    Pieces encode(Reply reply) {
        return new ProtoPieces(
                ByteBuffer.allocate(PREFIX_BYTES).putInt(1, (int) reply.size()).array(), reply);
    }

    @Override
    void write(byte[] piece, boolean whole) {
        if (!begun) exchange.begin(HEAD);
        begun = true;
        exchange.write(Unpooled.wrappedBuffer(piece));
    }

    @Override
    void writeWhole(Message response) {
        int size = response.getSerializedSize();
        byte[] frame = new byte[PREFIX_BYTES + size];
        ByteBuffer.wrap(frame).putInt(1, size);
        try {
            response.writeTo(CodedOutputStream.newInstance(frame, PREFIX_BYTES, size));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        write(frame, true);
    }

    @Override
    void encodeEnd(@Nullable RpcException failure) {
        if (failure == null && begun) {
            exchange.end(OK);
            return;
        }
        Http2Headers trailers = new DefaultHttp2Headers();
        if (!begun) HEAD.forEach(header -> trailers.add(header.getKey(), header.getValue()));
        trailers.addInt("grpc-status", failure == null ? 0 : failure.code().number());
        if (failure != null) trailers.add("grpc-message", percentEncoded(failure.description()));
        if (namesCompression()) trailers.add("grpc-accept-encoding", GZIP);
        exchange.end(trailers);
    }

    private static String percentEncoded(String text) {
        ByteBuffer bytes = ByteBuffer.allocate(MAX_DESCRIPTION_BYTES);
        // An encoder stops at the last whole character that fits.
        StandardCharsets.UTF_8
                .newEncoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .encode(CharBuffer.wrap(text), bytes, true);
        StringBuilder encoded = new StringBuilder();
        for (bytes.flip(); bytes.hasRemaining(); ) {
            byte next = bytes.get();
            if (next >= ' ' && next <= '~' && next != '%') encoded.append((char) next);
            else encoded.append('%').append(HexFormat.of().withUpperCase().toHexDigits(next));
        }
        return encoded.toString().strip();
    }
}
