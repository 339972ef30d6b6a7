package io.hedgerow.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * One file of a member's log: its header, and then its records. The member may refuse to start with an {@link
 * IOException}, or start and report damage.
 */
class LogRecordsFuzzTest extends FuzzTarget {
    private static final int SECTOR = 512;
    private static final int FILE_HEADER_BYTES = 33;
    private static final int HEADER_BYTES = 52;
    private static final int PAYLOAD_CHECKSUM_AT = 4;
    private static final int SALT_AT = 8;
    private static final int LENGTH_AT = 32;
    private static final int TAG_AT = 44;
    private static final int VOTE = 2;

    /** A data directory, and the file in it that an input replaces. */
    private record Scene(Member.Left left, String segment) {
        long salt() {
            return HexFormat.fromHexDigitsToLong(segment.substring(segment.lastIndexOf('-') + 1));
        }
    }

    private final List<Scene> scenes = new ArrayList<>();

    @Override
    List<byte[]> makeSeeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>();
        for (Protocol protocol : Protocol.values()) {
            Member member = new Member().onHeap();
            if (protocol == Protocol.QUEPAXA) member.segmentBytes = 2 << 10;
            member.startAlone();
            Workload.run(member.world, member.open(member.create(Member.options(protocol))));
            Member.Left left = member.stop();
            for (String name : left.files().keySet()) {
                if (!name.matches("log-\\d+-\\p{XDigit}+")) continue;
                Scene scene = new Scene(left, name);
                seeds.add(Pieces.join(scenes.size(), toPieces(scene)));
                scenes.add(scene);
            }
        }
        return seeds;
    }

    @Override
    boolean feed(byte[] input) throws IOException {
        List<byte[]> pieces = Pieces.split(input);
        Scene scene = Pieces.choose(pieces, scenes);
        Map<String, byte[]> replaced = Map.of(scene.segment, toFile(Pieces.rest(pieces), scene));
        try {
            return new Member().holding(scene.left, replaced).recovers() && !logged().contains("WARN");
        } catch (MalformedException refusal) {
            // An entry is read in full only when it is replayed, on the file worker.
            if (Arrays.stream(refusal.getStackTrace())
                    .noneMatch(at -> at.getMethodName().equals("readEntry"))) throw refusal;
            return false;
        }
    }

    @Test
    void aVoteInAFarSlotDoesNotMakeACoreVisitEverySlotBeforeIt() {
        StringBuilder complaints = new StringBuilder();
        for (byte[] seed : seeds()) {
            List<byte[]> pieces = Pieces.split(seed);
            for (byte[] record : pieces) {
                if (record.length < HEADER_BYTES || record[TAG_AT] != VOTE) continue;
                record[TAG_AT + 2] = 1;
                check(Pieces.join(pieces));
                complaints.append(logged());
                record[TAG_AT + 2] = 0;
            }
        }
        assertThat(complaints).contains("a vote lies beyond any leader's window");
    }

    private static List<byte[]> toPieces(Scene scene) {
        byte[] file = scene.left.files().get(scene.segment);
        ByteBuffer in = ByteBuffer.wrap(file);
        ByteBuffer header = ByteBuffer.wrap(Arrays.copyOf(file, FILE_HEADER_BYTES));
        List<byte[]> pieces =
                new ArrayList<>(List.of(header.putInt(12, 0).putInt(29, 0).array()));
        for (int at = SECTOR; at + HEADER_BYTES <= file.length && in.getLong(at + SALT_AT) == scene.salt(); ) {
            int end = at + HEADER_BYTES + in.getInt(at + LENGTH_AT);
            ByteBuffer record = ByteBuffer.wrap(Arrays.copyOfRange(file, at, end));
            pieces.add(record.putLong(0, 0)
                    .putLong(SALT_AT, 0)
                    .putInt(LENGTH_AT, 0)
                    .array());
            at = end + (-end & 7);
        }
        return pieces;
    }

    private static byte[] toFile(List<byte[]> pieces, Scene scene) {
        byte[] header = Arrays.copyOf(Pieces.first(pieces), SECTOR);
        mix(header, 12, Pieces.crc32c(header, 0, 12));
        mix(header, 29, Pieces.crc32c(header, 16, 29));
        Encoder file = new Encoder().raw(header, 0, SECTOR);
        for (byte[] piece : Pieces.rest(pieces)) {
            byte[] record = Pieces.padded(piece, HEADER_BYTES);
            mix(record, SALT_AT, (int) (scene.salt() >>> Integer.SIZE));
            mix(record, SALT_AT + Integer.BYTES, (int) scene.salt());
            mix(record, LENGTH_AT, record.length - HEADER_BYTES);
            mix(record, PAYLOAD_CHECKSUM_AT, Pieces.crc32c(record, HEADER_BYTES, record.length));
            mix(record, 0, Pieces.crc32c(record, Integer.BYTES, HEADER_BYTES) ^ file.size());
            file.raw(record, 0, record.length).raw(new byte[7], 0, -record.length & 7);
        }
        return Pieces.padded(file.toByteArray(), scene.left.files().get(scene.segment).length);
    }

    private static void mix(byte[] bytes, int at, int truth) {
        ByteBuffer fields = ByteBuffer.wrap(bytes);
        fields.putInt(at, fields.getInt(at) ^ truth);
    }
}
