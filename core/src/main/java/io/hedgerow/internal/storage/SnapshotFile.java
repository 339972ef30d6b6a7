package io.hedgerow.internal.storage;

import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.internal.wire.UnknownFormatException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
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
 * <p>In version 2, which needs format level 2, the last section lists a {@link Manifest} for each state machine that has a
 * checkpoint, and those machines' own sections are empty.
 *
 * <pre>magic (4) | version (4) | sections | the length of each (8) | their count (4) | CRC32C of all before (4)</pre>
 */
public final class SnapshotFile implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotFile.class);
    private static final Pattern NAME = Pattern.compile("snapshot-(\\d{1,18})-(\\d{1,18})");
    private static final Pattern FOLDER = Pattern.compile("snapshot-(\\d{1,18})-(files|work|fetched).*");
    private static final int MAGIC = 0x48475253;
    private static final int STREAMS = 1;
    private static final int WITH_CHECKPOINTS = 2;
    private static final int HEADER_BYTES = 8;
    private static final int TRAILER_BYTES = 8;
    /** A command names its state machine in one byte, so no group needs more. */
    private static final int MAX_SECTIONS = 512;

    private static final int BUFFER_BYTES = 64 << 10;

    /** The file is not what was written. */
    public static final class DamagedException extends IOException {
        private static final long serialVersionUID = 1;

        public DamagedException(String file) {
            super("the snapshot " + file + " is damaged");
        }
    }

    private final DiskFile file;
    private final long size;
    private final long[] starts;
    private final byte[] image;
    private final List<Manifest> manifests;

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
        if (!isKnown(version)) throw new UnknownFormatException(described, version, WITH_CHECKPOINTS);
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
        try {
            manifests = version == STREAMS
                    ? List.of()
                    : new Decoder(section(sections - 1).readAllBytes()).list(Manifest::read);
        } catch (MalformedException e) {
            throw new DamagedException(described + " (" + e.getMessage() + ")");
        }
    }

    private static boolean isKnown(int version) {
        return version == STREAMS || version == WITH_CHECKPOINTS;
    }

    /** The slot of the group's snapshot that has this name, or -1 if it is not one. */
    public static long slotOf(long group, String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches() && Long.parseLong(parts.group(1)) == group ? Long.parseLong(parts.group(2)) : -1;
    }

    /** The checkpoints that a snapshot names. One of streams, which may be huge, is not read to find that out. */
    public static List<Manifest> manifestsIn(Disk disk, String name) throws IOException {
        if (versionOf(disk, name) == STREAMS) return List.of();
        try (SnapshotFile file = open(disk, name)) {
            return file.manifests;
        }
    }

    private static int versionOf(Disk disk, String name) throws IOException {
        try (DiskFile file = disk.open(name)) {
            ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
            file.read(header, 0);
            return header.getInt(Integer.BYTES);
        }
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
            try {
                // Only the checksum, which every later format will keep, tells another format from a flipped bit.
                if (!isKnown(versionOf(disk, name))) open(disk, name).close();
            } catch (UnknownFormatException refusal) {
                throw refusal;
            } catch (IOException damage) {
                LOG.debug("{} is left for its group to repair", disk.describe(name), damage);
            }
        }
    }

    /** Deletes unfinished snapshots, and returns the slots of the others by group. A group that has only folders has none. */
    public static Map<Long, List<Long>> survey(Disk disk) throws IOException {
        Map<Long, List<Long>> found = new TreeMap<>();
        for (String name : disk.list()) {
            Matcher parts = NAME.matcher(name);
            Matcher folder = FOLDER.matcher(name);
            if (folder.matches()) {
                found.computeIfAbsent(Long.parseLong(folder.group(1)), group -> new ArrayList<>());
            } else if (parts.matches()) {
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

    /** Saves a snapshot of streams durably and returns its size. It has its name only once it is whole. */
    public static long write(Disk disk, long group, long slot, List<Snapshot> sections) throws IOException {
        return write(disk, group, slot, sections, List.of());
    }

    /** The same for one that names checkpoints, which must be durable already. */
    public static long write(Disk disk, long group, long slot, List<Snapshot> sections, List<Manifest> manifests)
            throws IOException {
        String part = partName(group, "writing");
        try (DiskFile file = disk.create(part)) {
            long size = write(new FileStreams.Output(file), sections, manifests);
            file.sync();
            disk.rename(part, name(group, slot));
            disk.syncDirectory();
            return size;
        } finally {
            deleteQuietly(disk, part);
        }
    }

    /** Writes the bytes of a snapshot to a stream, and returns how many there were. */
    public static long write(OutputStream stream, List<Snapshot> ownSections, List<Manifest> manifests)
            throws IOException {
        List<Snapshot> sections = new ArrayList<>(ownSections);
        if (!manifests.isEmpty())
            sections.add(out ->
                    out.write(new Encoder().list(manifests, Manifest::write).toByteArray()));
        FileStreams.Checked raw = new FileStreams.Checked(stream);
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(raw, BUFFER_BYTES));
        out.writeInt(MAGIC);
        out.writeInt(manifests.isEmpty() ? STREAMS : WITH_CHECKPOINTS);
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
        return raw.size();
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

    /** None if every state machine's state is a stream in this file. */
    public List<Manifest> manifests() {
        return manifests;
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
