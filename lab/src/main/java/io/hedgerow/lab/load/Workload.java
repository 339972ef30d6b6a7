package io.hedgerow.lab.load;

import java.nio.ByteBuffer;
import java.util.Random;

/**
 * An endless, repeatable sequence of writes. A command is an operation byte, an 8-byte key and a value that does not
 * compress.
 */
public final class Workload {
    public static final int DEFAULT_BYTES = 17;
    public static final int HEADER_BYTES = 1 + Long.BYTES;
    public static final int MAX_BYTES = 4 << 20;

    static final byte PUT = 1;

    private static final int MAX_KEYS = 1 << 16;
    private static final int MAX_STATE_BYTES = 64 << 20;
    // Both are odd, so that they visit every key and every offset of the noise, in no useful order.
    private static final int KEY_STRIDE = 40_503;
    private static final int NOISE_STRIDE = 8_191;

    private final int commandBytes;
    private final int keyMask;
    private final byte[] noise;

    /** Spreads over 65,536 keys, or over fewer if their values would pass 64 MiB. */
    public Workload(int commandBytes) {
        if (commandBytes < HEADER_BYTES || commandBytes > MAX_BYTES) {
            throw new IllegalArgumentException(
                    "a command takes " + HEADER_BYTES + " to " + MAX_BYTES + " bytes, not " + commandBytes);
        }
        this.commandBytes = commandBytes;
        keyMask = Math.min(MAX_KEYS, Integer.highestOneBit(MAX_STATE_BYTES / commandBytes)) - 1;
        noise = new byte[MAX_KEYS + commandBytes];
        new Random(1).nextBytes(noise);
    }

    public int commandBytes() {
        return commandBytes;
    }

    public byte[] command(long number) {
        byte[] command = new byte[commandBytes];
        ByteBuffer.wrap(command)
                .put(PUT)
                .putLong((number * KEY_STRIDE) & keyMask)
                .put(noise, (int) (number * NOISE_STRIDE % MAX_KEYS), commandBytes - HEADER_BYTES);
        return command;
    }

    public static int keyOf(byte[] command) {
        return (int) ByteBuffer.wrap(command).getLong(1);
    }
}
