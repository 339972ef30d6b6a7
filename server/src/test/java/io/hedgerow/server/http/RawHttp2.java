package io.hedgerow.server.http;

import static io.netty.handler.codec.http2.Http2FrameTypes.DATA;
import static io.netty.handler.codec.http2.Http2FrameTypes.HEADERS;
import static io.netty.handler.codec.http2.Http2FrameTypes.RST_STREAM;
import static io.netty.handler.codec.http2.Http2FrameTypes.SETTINGS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersDecoder;
import io.netty.handler.codec.http2.DefaultHttp2HeadersEncoder;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** An HTTP/2 client that sends what no stock client would, and never gives the server more window. */
public final class RawHttp2 implements AutoCloseable {
    private static final int END_STREAM = 1;
    private static final int END_HEADERS = 4;

    private final Socket socket;
    private final DataInputStream in;
    private final DefaultHttp2HeadersEncoder encoder = new DefaultHttp2HeadersEncoder();
    private final DefaultHttp2HeadersDecoder decoder = new DefaultHttp2HeadersDecoder();
    private int stream = -1;

    public RawHttp2(int port) throws IOException {
        socket = new Socket("127.0.0.1", port);
        socket.setSoTimeout(30_000);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(socket.getInputStream());
        socket.getOutputStream().write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
        send(SETTINGS, 0, 0, new byte[0]);
    }

    /** Opens a gRPC stream, with more headers as names and values in turn. */
    public RawHttp2 open(String path, String... more) throws IOException, Http2Exception {
        Http2Headers headers =
                new DefaultHttp2Headers().method("POST").scheme("http").path(path);
        headers.add("content-type", "application/grpc");
        for (int index = 0; index < more.length; index += 2) headers.add(more[index], more[index + 1]);
        stream += 2;
        ByteBuf block = Unpooled.buffer();
        encoder.encodeHeaders(stream, headers, block);
        return send(HEADERS, END_HEADERS, stream, ByteBufUtil.getBytes(block));
    }

    public RawHttp2 data(byte[] bytes, boolean last) throws IOException {
        return send(DATA, last ? END_STREAM : 0, stream, bytes);
    }

    public RawHttp2 cancel() throws IOException {
        byte[] code =
                ByteBuffer.allocate(4).putInt((int) Http2Error.CANCEL.code()).array();
        return send(RST_STREAM, 0, stream, code);
    }

    /** The headers and trailers of the newest stream, once it ends. A reset or a hang-up is under "ended". */
    public Map<String, String> outcome() throws IOException, Http2Exception {
        Map<String, String> seen = new HashMap<>();
        try {
            while (true) {
                int lengthAndType = in.readInt();
                byte type = (byte) lengthAndType;
                int flags = in.readUnsignedByte();
                int id = in.readInt();
                byte[] bytes = new byte[lengthAndType >>> 8];
                in.readFully(bytes);
                ByteBuf payload = Unpooled.wrappedBuffer(bytes);
                Http2Headers headers = type == HEADERS ? decoder.decodeHeaders(id, payload) : new DefaultHttp2Headers();
                if (id != stream) continue;
                headers.forEach(each ->
                        seen.put(each.getKey().toString(), each.getValue().toString()));
                if (type == RST_STREAM)
                    seen.put("ended", Http2Error.valueOf(payload.readInt()).name());
                if (type == RST_STREAM || (flags & END_STREAM) != 0) return seen;
            }
        } catch (EOFException | SocketException closed) {
            seen.put("ended", "hung up");
            return seen;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private RawHttp2 send(byte type, int flags, int id, byte[] payload) throws IOException {
        ByteBuffer frame = ByteBuffer.allocate(9 + payload.length);
        frame.putInt(payload.length << 8 | type).put((byte) flags).putInt(id).put(payload);
        socket.getOutputStream().write(frame.array());
        return this;
    }
}
