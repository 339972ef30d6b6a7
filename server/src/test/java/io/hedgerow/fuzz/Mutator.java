package io.hedgerow.fuzz;

import io.hedgerow.internal.wire.Encoder;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/** Spoils an input in a few places, often with the numbers that make the worst lengths. */
record Mutator(RandomGenerator random) {
    private static final long[] EXTREMES = {
        0, -1, -52, 1 << 26, Integer.MAX_VALUE - 8, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 40, Long.MAX_VALUE
    };

    byte[] mutate(byte[] input) {
        List<byte[]> pieces = Pieces.split(input);
        for (int left = 1 + random.nextInt(2); left > 0; left--) {
            int index = random.nextInt(pieces.size());
            if (random.nextInt(10) == 0) pieces.add(random.nextInt(1, pieces.size() + 1), pieces.get(index));
            else pieces.set(index, spoil(pieces.get(index)));
        }
        return Pieces.join(pieces);
    }

    private byte[] spoil(byte[] piece) {
        int at = random.nextInt(piece.length + 1);
        long extreme = EXTREMES[random.nextInt(EXTREMES.length)];
        return switch (random.nextInt(8)) {
            case 0 -> Arrays.copyOf(piece, at);
            case 1 -> replace(piece, at, 1 + random.nextInt(8), new Encoder());
            case 2 -> replace(piece, at, 1, new Encoder().varint(extreme));
            case 3 -> replace(piece, at & -Integer.BYTES, Integer.BYTES, new Encoder().i32((int) extreme));
            case 4 -> replace(piece, at & -Integer.BYTES, Long.BYTES, new Encoder().i64(extreme));
            case 5 -> replace(piece, at, 1, new Encoder().u8(random.nextInt(256)));
            case 6 -> replace(piece, at, 1, new Encoder().u8('0' + random.nextInt(10)));
            default -> replace(piece, at, 1, new Encoder().u8(random.nextInt(4)));
        };
    }

    private static byte[] replace(byte[] piece, int at, int length, Encoder with) {
        int rest = Math.min(piece.length, at + length);
        return new Encoder()
                .raw(piece, 0, at)
                .raw(with.array(), 0, with.size())
                .raw(piece, rest, piece.length - rest)
                .toByteArray();
    }
}
