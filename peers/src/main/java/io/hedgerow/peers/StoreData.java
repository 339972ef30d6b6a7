package io.hedgerow.peers;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.SplittableRandom;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/** Numbered entries, the same for every system. Keys come in no order, and no value compresses or repeats another. */
final class StoreData {
    static final int VALUE_BYTES = 1024;
    static final int ENTRIES_PER_MIB = (1 << 20) / VALUE_BYTES;

    private StoreData() {}

    /** A generator's first number differs for each seed. */
    static ByteString key(long entry) {
        return ByteString.copyFromUtf8("/data/" + HexFormat.of().toHexDigits(new SplittableRandom(entry).nextLong()));
    }

    static ByteString value(long entry) {
        ByteBuffer value = ByteBuffer.allocate(VALUE_BYTES);
        SplittableRandom noise = new SplittableRandom(entry).split();
        while (value.hasRemaining()) value.putLong(noise.nextLong());
        return UnsafeByteOperations.unsafeWrap(value.array());
    }

    /** A load generator's command, which names one of the first entries, evenly and repeatably. */
    static byte[] pick(long draw, long entries) {
        return ByteBuffer.allocate(Long.BYTES)
                .putLong(new SplittableRandom(~draw).nextLong(entries))
                .array();
    }

    static long entryOf(byte[] command) {
        return ByteBuffer.wrap(command).getLong();
    }
}
