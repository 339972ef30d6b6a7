package io.hedgerow.fuzz;

import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/**
 * An input is pieces with a mark between them, so that a mutation can resize one and leave the others in place. A target
 * works out the lengths and checksums around them. The input holds only how each differs from the truth, which lets
 * those be wrong too.
 */
final class Pieces {
    private static final byte[] MARK = {(byte) 0xF5, '|', '|', (byte) 0xF5};

    private Pieces() {}

    /** There is always at least one. */
    static List<byte[]> split(byte[] input) {
        List<byte[]> pieces = new ArrayList<>();
        int start = 0;
        for (int at = 0; at <= input.length - MARK.length; at++) {
            if (at < start || input[at] != MARK[0]) continue;
            if (!Arrays.equals(input, at, at + MARK.length, MARK, 0, MARK.length)) continue;
            pieces.add(Arrays.copyOfRange(input, start, at));
            start = at + MARK.length;
        }
        pieces.add(Arrays.copyOfRange(input, start, input.length));
        return pieces;
    }

    static byte[] join(List<byte[]> pieces) {
        Encoder out = new Encoder().raw(pieces.get(0), 0, pieces.get(0).length);
        for (byte[] piece : rest(pieces)) out.raw(MARK, 0, MARK.length).raw(piece, 0, piece.length);
        return out.toByteArray();
    }

    /** An input whose first piece chooses one of a target's cases. */
    static byte[] join(int choice, List<byte[]> pieces) {
        List<byte[]> all = new ArrayList<>(pieces);
        all.add(0, new byte[] {(byte) choice});
        return join(all);
    }

    static <T> T choose(List<byte[]> pieces, List<T> cases) {
        return cases.get((padded(pieces.get(0), 1)[0] & 0xFF) % cases.size());
    }

    static List<byte[]> rest(List<byte[]> pieces) {
        return pieces.subList(Math.min(1, pieces.size()), pieces.size());
    }

    /** The first piece, or an empty one. */
    static byte[] first(List<byte[]> pieces) {
        return pieces.isEmpty() ? new byte[0] : pieces.get(0);
    }

    static byte[] padded(byte[] piece, int leastBytes) {
        return Arrays.copyOf(piece, Math.max(leastBytes, piece.length));
    }

    static int crc32c(byte[] bytes, int from, int to) {
        return checksum(new CRC32C(), bytes, from, to);
    }

    static int checksum(Checksum kind, byte[] bytes, int from, int to) {
        kind.update(bytes, from, to - from);
        return (int) kind.getValue();
    }
}
