package io.hedgerow.internal.storage;

import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.wire.UnknownFormatException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A snapshot on disk, checked from end to end before any of it is used. Its first section is the {@link History}.
 *
 * <pre>magic (4) | version (4) | sections | the length of each (8) | their count (4) | CRC32C of all before (4)</pre>
 */
public final class SnapshotFile implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotFile.class);
    private static final Pattern NAME = Pattern.compile("snapshot-(\\d{1,18})-(\\d{1,18})");
    private static final int MAGIC = 0x48475253;
    private static final int VERSION = 1;
    private static final int HEADER_BYTES = 8;
    private static final int TRAILER_BYTES = 8;
    /** A command names its state machine in one byte, so no group needs more. */
    private static final int MAX_SECTIONS = 512;

    private static final int BUFFER_BYTES = 64 << 10;

    /** The file is not what was written. */
    public static final class DamagedException extends IOException {
        private static final long serialVersionUID = 1;

        DamagedException(String file) {
            super("the snapshot " + file + " is damaged");
        }
    }

    private final DiskFile file;
    private final long size;
    private final long[] starts;
    private final byte[] image;

    private SnapshotFile(DiskFile file, String described) throws IOException {
        this.file = file;
        size = file.size();
        if (size < HEADER_BYTES + TRAILER_BYTES) throw new DamagedException(described);
        ByteBuffer trailer = read(size - TRAILER_BYTES, TRAILER_BYTES);
        int sections = trailer.getInt();
        long table = size - TRAILER_BYTES - (long) Long.BYTES * sections;
        if (trailer.getInt() != checksum(size - Integer.BYTES) || sections < 1 || table < HEADER_BYTES) {
            throw new DamagedException(described);
        }
        ByteBuffer header = read(0, HEADER_BYTES);
        if (header.getInt() != MAGIC) throw new DamagedException(described);
        int version = header.getInt();
        if (version != VERSION) throw new UnknownFormatException(described, version, VERSION);
        if (sections > MAX_SECTIONS) throw new DamagedException(described);
        ByteBuffer lengths = read(table, Long.BYTES * sections);
        starts = new long[sections + 1];
        starts[0] = HEADER_BYTES;
        for (int index = 0; index < sections; index++) {
            long length = lengths.getLong();
            if (length < 0 || length > table - starts[index]) throw new DamagedException(described);
            starts[index + 1] = starts[index] + length;
        }
        image = section(0).readAllBytes();
    }

    public static String name(long group, long slot) {
        return "snapshot-" + group + "-" + slot;
    }

    public static String partName(long group, String purpose) {
        return "snapshot-" + group + "-" + purpose + ".part";
    }

    /** Refuses a snapshot of another format, which would otherwise be replaced as if it were damaged. */
    public static void requireKnownFormats(Disk disk) throws IOException {
        for (String name : disk.list()) {
            if (!NAME.matcher(name).matches()) continue;
            try (DiskFile file = disk.open(name)) {
                ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
                file.read(header, 0);
                // Only the checksum, which every later format will keep, tells another format from a flipped bit.
                if (header.getInt(Integer.BYTES) != VERSION) open(disk, name).close();
            } catch (UnknownFormatException refusal) {
                throw refusal;
            } catch (IOException damage) {
                LOG.debug("{} is left for its group to repair", disk.describe(name), damage);
            }
        }
    }

    /** Deletes unfinished snapshots, and returns the slots of the others by group. */
    public static Map<Long, List<Long>> survey(Disk disk) throws IOException {
        Map<Long, List<Long>> found = new TreeMap<>();
        for (String name : disk.list()) {
            Matcher parts = NAME.matcher(name);
            if (parts.matches()) {
                found.computeIfAbsent(Long.parseLong(parts.group(1)), group -> new ArrayList<>())
                        .add(Long.parseLong(parts.group(2)));
            } else if (name.startsWith("snapshot-") && name.endsWith(".part")) {
                disk.delete(name);
            }
        }
        return found;
    }

    public static SnapshotFile open(Disk disk, String name) throws IOException {
        DiskFile file = disk.open(name);
        try {
            return new SnapshotFile(file, disk.describe(name));
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    /** Saves a snapshot durably and returns its size. It has its name only once it is whole. */
    public static long write(Disk disk, long group, long slot, List<Snapshot> sections) throws IOException {
        String part = partName(group, "writing");
        try (DiskFile file = disk.create(part)) {
            FileStreams.Output raw = new FileStreams.Output(file);
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(raw, BUFFER_BYTES));
            out.writeInt(MAGIC);
            out.writeInt(VERSION);
            out.flush();
            long[] lengths = new long[sections.size()];
            for (int index = 0; index < lengths.length; index++) {
                long start = raw.size();
                sections.get(index).writeTo(out);
                out.flush();
                lengths[index] = raw.size() - start;
            }
            for (long length : lengths) out.writeLong(length);
            out.writeInt(lengths.length);
            out.flush();
            out.writeInt(raw.checksum());
            out.flush();
            file.sync();
            disk.rename(part, name(group, slot));
            disk.syncDirectory();
            return raw.size();
        } finally {
            deleteQuietly(disk, part);
        }
    }

    /** For files that are no longer needed: one that stays does no harm, and goes at the next start. */
    public static void deleteQuietly(Disk disk, String name) {
        try {
            disk.delete(name);
        } catch (IOException e) {
            LOG.warn("Could not delete {}: {}", disk.describe(name), e.toString());
        }
    }

    public static void closeQuietly(@Nullable Closeable file) {
        try {
            if (file != null) file.close();
        } catch (IOException e) {
            LOG.warn("Could not close a snapshot: {}", e.toString());
        }
    }

    public long size() {
        return size;
    }

    public byte[] image() {
        return image;
    }

    public int sections() {
        return starts.length - 1;
    }

    public InputStream whole() {
        return new FileStreams.Input(file, 0, size);
    }

    public InputStream section(int index) throws IOException {
        if (index >= sections()) throw new IOException("the snapshot has only " + sections() + " sections");
        long length = starts[index + 1] - starts[index];
        InputStream raw = new FileStreams.Input(file, starts[index], length);
        return new BufferedInputStream(raw, (int) Math.min(BUFFER_BYTES, length + 1));
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private ByteBuffer read(long offset, int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        file.read(bytes, offset);
        return bytes.flip();
    }

    private int checksum(long length) throws IOException {
        CRC32C crc = new CRC32C();
        ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, length));
        for (long offset = 0; offset < length; offset += buffer.limit()) {
            file.read(buffer.clear().limit((int) Math.min(buffer.capacity(), length - offset)), offset);
            crc.update(buffer.flip());
        }
        return (int) crc.getValue();
    }
}
