package io.hedgerow.internal.wal;

import io.hedgerow.internal.wire.Checksums;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;

/**
 * Looks at the first bad record of a tail that no sync mark covers, for proof that it was written whole and damaged
 * afterwards. Dropping such a record as torn could forget a vote.
 *
 * <p>A crash leaves each sector wholly old or wholly new. So the record was damaged if every sector of it is seen to be
 * new, or if it is only one byte away from its checksum. Without proof it counts as torn: a member that took every power
 * cut for damage could not make a majority with one other.
 */
final class TornWriteCheck {
    private static final int SECTOR = Segment.SECTOR;
    private static final int CRC32C_POLYNOMIAL = 0x82F63B78;

    /** In a longer payload some byte would too often explain a torn write by chance, so only a single bit counts. */
    private static final int MAX_BYTES_FOR_ANY_BYTE = 16 << 10;

    /** A record's share of an old sector could be right but for one byte if it were shorter. */
    private static final int MIN_SHARE_BYTES = 32;

    private final Segment segment;
    private final int offset;
    private final long number;
    private final BitSet newSectors = new BitSet();

    /** The flaw is in the record with this number, which should be at this offset. */
    TornWriteCheck(Segment segment, int offset, long number) {
        this.segment = segment;
        this.offset = offset;
        this.number = number;
    }

    boolean isDamage() throws IOException {
        if (offset > segment.size - RecordHeader.BYTES) return false;
        ByteBuffer bytes = read(offset, RecordHeader.BYTES);
        if (bytes.getLong(RecordHeader.SALT_AT) == segment.salt) seeNew(offset + RecordHeader.SALT_AT);
        if (bytes.getLong(RecordHeader.NUMBER_AT) == number) seeNew(offset + RecordHeader.NUMBER_AT);
        RecordHeader header = RecordHeader.parse(bytes, 0, segment.salt, offset);
        if (header == null) return isNew(offset, RecordHeader.BYTES) || isOneBitOff(bytes);

        int start = offset + RecordHeader.BYTES;
        if (header.number() != number || !header.isPossible(segment.first) || header.length() > segment.size - start)
            return false;
        ByteBuffer payload = read(start, header.length());
        if (header.matches(payload)) return false;
        lookPastEnd(header);
        return isNew(start, header.length()) || isOneByteOff(header, payload);
    }

    private void lookPastEnd(RecordHeader header) throws IOException {
        int end = header.end();
        if (segment.hasRoomForEndMark(end) && read(end, Long.BYTES).getLong(0) == segment.endMark(end)) seeNew(end);
        int nextSalt = end + RecordHeader.SALT_AT;
        if (nextSalt <= segment.size - Long.BYTES && read(nextSalt, Long.BYTES).getLong(0) == segment.salt)
            seeNew(nextSalt);
    }

    /** For a header that lies in two sectors. */
    private boolean isOneBitOff(ByteBuffer header) throws IOException {
        for (int at = 0; at < RecordHeader.BYTES; at++) {
            byte found = header.get(at);
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                header.put(at, (byte) (found ^ 1 << bit));
                RecordHeader mended = RecordHeader.parse(header, 0, segment.salt, offset);
                if (mended != null) return wasWritten(offset + at, mended);
            }
            header.put(at, found);
        }
        return false;
    }

    /**
     * Whether the sector that holds a header's one wrong bit is new. A header ends with small numbers, and what a recycled
     * file has in their place is often one bit away from them. So its second sector must show more than that.
     */
    private boolean wasWritten(int place, RecordHeader mended) throws IOException {
        if (place / SECTOR == offset / SECTOR) return !isInBlankSector(place);
        int start = offset + RecordHeader.BYTES;
        if (!mended.isPossible(segment.first) || mended.length() > segment.size - start) return false;
        lookPastEnd(mended);
        if (newSectors.get(place / SECTOR)) return true;
        return !endsInOldSector(mended, 0) && !isInBlankSector(place) && mended.matches(read(start, mended.length()));
    }

    /** Runs the difference of the checksums backward through the payload, until it is the trace of a single byte. */
    private boolean isOneByteOff(RecordHeader header, ByteBuffer payload) throws IOException {
        int length = header.length();
        int trace = header.payloadChecksum() ^ Checksums.crc32c(payload.array(), payload.arrayOffset(), length);
        for (int at = length - 1; at >= 0; at--) {
            for (int bit = 0; bit < Byte.SIZE; bit++)
                trace = trace < 0 ? (trace ^ CRC32C_POLYNOMIAL) << 1 | 1 : trace << 1;
            if (trace >>> Byte.SIZE == 0 && (length <= MAX_BYTES_FOR_ANY_BYTE || Integer.bitCount(trace) == 1))
                return !endsInOldSector(header, at) && isInNewSector(length, at);
        }
        return false;
    }

    /**
     * A new sector has an end mark or the next header after the record. A recycled file's old one has neither, and may
     * hold a command that differs from this one in a single byte, such as a counter.
     */
    private boolean endsInOldSector(RecordHeader header, int at) {
        int sector = (offset + RecordHeader.BYTES + at) / SECTOR;
        int afterNextSalt = header.end() + RecordHeader.SALT_AT + Long.BYTES;
        return (afterNextSalt - 1) / SECTOR == sector && afterNextSalt <= segment.size && !newSectors.get(sector);
    }

    private boolean isInNewSector(int length, int at) throws IOException {
        int place = offset + RecordHeader.BYTES + at;
        int sectorStart = at - place % SECTOR;
        int share = Math.min(length, sectorStart + SECTOR) - Math.max(0, sectorStart);
        return newSectors.get(place / SECTOR) || (share >= MIN_SHARE_BYTES && !isInBlankSector(place));
    }

    /** Zeros are what a new file holds, and a record that is nearly all zeros is one bit away from them. */
    private boolean isInBlankSector(int place) throws IOException {
        int start = Math.max(offset, place - place % SECTOR);
        int length = Math.min(SECTOR - start % SECTOR, segment.size - start);
        return read(start, length).equals(ByteBuffer.allocate(length));
    }

    private void seeNew(int place) {
        newSectors.set(place / SECTOR);
    }

    private boolean isNew(int start, int length) {
        return newSectors.nextClearBit(start / SECTOR) > (start + length - 1) / SECTOR;
    }

    private ByteBuffer read(int start, int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        segment.file.read(bytes, start);
        return bytes.flip();
    }
}
