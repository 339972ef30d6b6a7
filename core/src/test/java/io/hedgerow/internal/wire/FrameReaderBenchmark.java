package io.hedgerow.internal.wire;

import java.nio.ByteBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** What one frame costs to cut out of a stream that arrives in reads of 64 KiB. */
@State(Scope.Thread)
@OperationsPerInvocation(FrameReaderBenchmark.FRAMES)
public class FrameReaderBenchmark {
    static final int FRAMES = 64;
    private static final int READ_BYTES = 64 << 10;

    @Param({"40", "10000"})
    public int bytes;

    private final FrameReader reader = new FrameReader();
    private ByteBuffer stream;

    @Setup
    public void prepare() {
        stream = ByteBuffer.allocateDirect(FRAMES * (Integer.BYTES + bytes));
        while (stream.hasRemaining()) stream.putInt(bytes).put(new byte[bytes]);
    }

    @Benchmark
    public void cut(Blackhole link) {
        for (int at = 0; at < stream.capacity(); at += READ_BYTES) {
            ByteBuffer read = stream.slice(at, Math.min(READ_BYTES, stream.capacity() - at));
            while (read.hasRemaining()) link.consume(reader.next(read, bytes));
        }
    }
}
