package io.hedgerow.internal.checkpoint;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.env.DiskSpace;
import io.hedgerow.internal.storage.FileStreams;
import io.hedgerow.internal.storage.Manifest;
import io.hedgerow.internal.storage.Manifest.Item;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.spi.DiskFullException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The files of checkpoints on their way here. They are addressed as if they lay end to end, and those that this member has
 * are passed over. Finished files gather in one folder under their hashes, where a later transfer finds them, even after a
 * restart. These methods block, and belong to the snapshot writer.
 */
public final class IncomingFiles implements Closeable {
    private static final String PART = "part";

    private final Checkpoints checkpoints;
    private final List<Manifest> manifests;
    private final List<Item> items;
    private final Disk gathered;
    private final Set<String> held = new HashSet<>();
    private final MessageDigest digest = FileHashes.newDigest();
    private int index;
    private long itemStart;
    private long written;
    private @Nullable DiskFile part;

    /** Finds what need not be fetched, and checks that there is room for the rest. */
    public IncomingFiles(Checkpoints checkpoints, List<Manifest> manifests) throws IOException {
        this.checkpoints = checkpoints;
        this.manifests = manifests;
        items = Manifest.filesOf(manifests);
        gathered = checkpoints.disk().createFolder(checkpoints.fetchedName());
        Map<String, Item> wanted = new TreeMap<>();
        for (Item item : items) wanted.put(item.hash(), item);
        gatherHeld(wanted);
        requireRoom(wanted.values().stream()
                .filter(item -> !held.contains(item.hash()))
                .mapToLong(Item::length)
                .sum());
        passOverHeld();
    }

    /** A file is hashed again before it is used, since it may have been damaged while it lay here. */
    private void gatherHeld(Map<String, Item> wanted) throws IOException {
        for (String name : gathered.list()) {
            Item item = wanted.get(name);
            if (item != null && FileHashes.holds(gathered, name, item)) held.add(name);
            else gathered.delete(name);
        }
        for (Manifest own : checkpoints.all()) {
            Disk folder = checkpoints.folderOf(own);
            for (Item item : own.files()) {
                boolean useful = wanted.containsKey(item.hash()) && !held.contains(item.hash());
                if (!useful || !FileHashes.holds(folder, item.name(), item)) continue;
                folder.link(item.name(), gathered, item.hash());
                held.add(item.hash());
            }
        }
    }

    private void requireRoom(long bytes) throws IOException {
        DiskSpace space = gathered.space();
        if (bytes == 0 || !new DiskSpace(space.totalBytes(), space.freeBytes() - bytes).isScarce()) return;
        throw new DiskFullException(
                "the state needs " + bytes + " more bytes and a reserve, and "
                        + checkpoints.disk().describe("") + " has only " + space.freeBytes(),
                null);
    }

    /** Where the next bytes must come from. */
    public long nextOffset() {
        return itemStart + written;
    }

    public boolean isComplete() {
        return index == items.size();
    }

    /** Takes the bytes at {@link #nextOffset}, which must lie within one file. */
    public void write(byte[] chunk) throws IOException {
        Item item = items.get(index);
        long end = written + chunk.length;
        if (end > item.length()) throw new SnapshotFile.DamagedException("with the file " + item.name());
        if (part == null) part = gathered.create(PART);
        part.write(ByteBuffer.wrap(chunk), written);
        digest.update(chunk);
        if (end == item.length() || written / FileStreams.SYNC_BYTES != end / FileStreams.SYNC_BYTES) part.sync();
        written = end;
        if (end < item.length()) return;
        close();
        if (!FileHashes.finish(digest).equals(item.hash()))
            throw new SnapshotFile.DamagedException("with the file " + item.name());
        gathered.rename(PART, item.hash());
        held.add(item.hash());
        written = 0;
        passOverHeld();
    }

    /** Puts the complete files in the folders that their manifests name, durably. */
    public void arrange() throws IOException {
        Disk disk = checkpoints.disk();
        for (Manifest manifest : manifests) {
            disk.deleteFolder(checkpoints.nameOf(manifest));
            Disk folder = disk.createFolder(checkpoints.nameOf(manifest));
            for (Item item : manifest.files()) {
                if (item.length() > 0) gathered.link(item.hash(), folder, item.name());
                else createEmpty(folder, item.name());
            }
            folder.syncDirectory();
        }
        disk.syncDirectory();
    }

    @Override
    public void close() throws IOException {
        DiskFile open = part;
        part = null;
        if (open != null) open.close();
    }

    private static void createEmpty(Disk folder, String name) throws IOException {
        try (DiskFile file = folder.create(name)) {
            file.sync();
        }
    }

    private void passOverHeld() {
        while (!isComplete()
                && (items.get(index).length() == 0
                        || held.contains(items.get(index).hash())))
            itemStart += items.get(index++).length();
    }
}
