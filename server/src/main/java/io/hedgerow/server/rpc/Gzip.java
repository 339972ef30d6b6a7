package io.hedgerow.server.rpc;

import io.hedgerow.server.http.Body;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Inflates a request a piece at a time, into reserved memory, so that a small one cannot grow without limit. */
final class Gzip {
    private static final int PIECE_BYTES = 8 << 10;
    private static final int MOST_EMPTY_PARTS = 16;

    private Gzip() {}

    /** The body must be empty. On a failure it is the caller's to empty again. */
    static ByteBuffer inflate(ByteBuffer compressed, Body body, int mostBytes) {
        byte[] piece = new byte[PIECE_BYTES];
        try (InputStream in = new ShallowStream(new ByteBufInputStream(Unpooled.wrappedBuffer(compressed)))) {
            for (int count = in.read(piece); count >= 0; count = in.read(piece)) {
                if (count > mostBytes - body.length()) {
                    throw Code.RESOURCE_EXHAUSTED.because(
                            "grpc: received message after decompression larger than max " + mostBytes);
                }
                if (!body.append(Unpooled.wrappedBuffer(piece), count, mostBytes)) throw Call.overloaded();
            }
            return body.take();
        } catch (IOException malformed) {
            String cause = malformed instanceof ZipException ? malformed.getMessage() : "it is cut short";
            throw Code.INTERNAL.because("hedgerow: the request is not valid gzip: " + cause);
        }
    }

    /** The JDK's stream calls itself for each empty part of the input, and a long run of those would overflow the stack. */
    private static final class ShallowStream extends GZIPInputStream {
        private int depth;

        ShallowStream(InputStream in) throws IOException {
            super(in, PIECE_BYTES);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (++depth > MOST_EMPTY_PARTS) throw new ZipException("it has too many empty parts");
            int count = super.read(into, offset, length);
            depth--;
            return count;
        }
    }
}
