package io.hedgerow.internal.checkpoint;

import io.hedgerow.api.Folder;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.storage.Manifest;
import io.hedgerow.internal.storage.Manifest.Item;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One group's folders. These methods block. Their names begin as a snapshot's does, since release 1.0.0 refuses a directory
 * that holds anything else.
 *
 * <pre>
 * snapshot-GROUP-work-MACHINE       what an open machine changes; worth nothing after it closes
 * snapshot-GROUP-files-ID-MACHINE   a checkpoint; it counts only once a snapshot names it
 * snapshot-GROUP-fetched            the finished files of a transfer, each under its hash
 * </pre>
 */
public record Checkpoints(Disk disk, long group) {
    private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);
    private static final String PROBE = "link-probe";

    /** Makes a machine's work folder anew, and checks that its volume can link files. */
    public Folder newWork(int machine, Consumer<String> onDamage) throws IOException {
        deleteWork(machine);
        Disk work = disk.createFolder(workName(machine));
        work.create(PROBE).close();
        try {
            work.link(PROBE, work, PROBE + "-2");
        } catch (DiskFullException full) {
            throw full;
        } catch (IOException | UnsupportedOperationException e) {
            throw new IOException(
                    "a state machine on disk needs hard links, which the volume of " + disk.describe("")
                            + " does not allow (" + e.getMessage() + "); move the data directory to one that does",
                    e);
        }
        work.delete(PROBE);
        work.delete(PROBE + "-2");
        return new LentFolder(work, onDamage);
    }

    public void deleteWork(int machine) throws IOException {
        disk.deleteFolder(workName(machine));
    }

    /** Makes the folder for a machine to fill. */
    public Folder create(long id, int machine, Consumer<String> onDamage) throws IOException {
        return new LentFolder(disk.createFolder(filesName(id, machine)), onDamage);
    }

    public Folder lend(Manifest manifest, Consumer<String> onDamage) {
        return new LentFolder(folderOf(manifest), onDamage);
    }

    /**
     * Makes the folders that machines have filled durable, and lists their files. A file that is linked to the previous
     * checkpoint was synced and hashed then.
     */
    public List<Manifest> seal(long id, List<Integer> machines, List<Manifest> previous) throws IOException {
        Map<Long, Item> known = byIdentity(previous);
        List<Manifest> manifests = new ArrayList<>();
        for (int machine : machines) {
            Disk folder = disk.folder(filesName(id, machine));
            List<Item> files = new ArrayList<>();
            for (String name : folder.list())
                files.add(seal(folder, LentFolder.checked(name), known.get(folder.identityOf(name))));
            folder.syncDirectory();
            manifests.add(new Manifest(id, machine, files));
        }
        disk.syncDirectory(); // or the snapshot's name might outlive a crash, and its folders not
        return manifests;
    }

    private static Item seal(Disk folder, String name, @Nullable Item known) throws IOException {
        try (DiskFile file = folder.open(name)) {
            if (known == null) file.sync();
            else if (known.length() != file.size())
                throw new IllegalStateException("the state machine has changed " + name + " after linking it");
            return new Item(name, file.size(), known == null ? FileHashes.of(file) : known.hash());
        }
    }

    private Map<Long, Item> byIdentity(List<Manifest> manifests) throws IOException {
        Map<Long, Item> items = new HashMap<>();
        for (Manifest manifest : manifests) {
            Disk folder = folderOf(manifest);
            for (Item item : manifest.files()) items.put(folder.identityOf(item.name()), item);
        }
        return items;
    }

    /** Throws unless every file is there with its length and, if asked, with its content. */
    public void check(List<Manifest> manifests, boolean contents) throws IOException {
        for (Manifest manifest : manifests) {
            for (Item item : manifest.files()) check(manifest, item, contents);
        }
    }

    public void check(Manifest manifest, Item item, boolean contents) throws IOException {
        Disk folder = folderOf(manifest);
        try (DiskFile file = folder.open(item.name())) {
            if (file.size() == item.length()
                    && (!contents || FileHashes.of(file).equals(item.hash()))) return;
        } catch (NoSuchFileException missing) {
            throw new IOException("the checkpoint's file " + folder.describe(item.name()) + " is missing", missing);
        }
        throw new IOException("the checkpoint's file " + folder.describe(item.name()) + " is damaged");
    }

    /**
     * Deletes the snapshots before a slot, and the checkpoints that no other snapshot names. It goes by the disk and not by
     * what the replica remembers, and deletes no checkpoint if it cannot read a snapshot. None may be in the making.
     */
    public void sweep(long currentSlot, boolean alsoFetched) {
        try {
            Set<String> named = new HashSet<>();
            List<String> names = disk.list();
            for (String name : names) {
                long slot = SnapshotFile.slotOf(group, name);
                if (slot >= currentSlot) SnapshotFile.manifestsIn(disk, name).forEach(each -> named.add(nameOf(each)));
                else if (slot >= 0) disk.delete(name);
            }
            for (String name : names) {
                if (name.startsWith(prefix("files")) && !named.contains(name)) disk.deleteFolder(name);
            }
            if (alsoFetched) disk.deleteFolder(fetchedName());
        } catch (IOException e) {
            LOG.warn("Old checkpoints stay in {} for now: {}", disk.describe(""), e.getMessage());
        }
    }

    /** Deletes every folder of a group that is gone. One that stays goes at the next start. */
    public void deleteAll() {
        try {
            for (String name : disk.list()) {
                if (Stream.of("files", "work", "fetched").anyMatch(kind -> name.startsWith(prefix(kind))))
                    disk.deleteFolder(name);
            }
        } catch (IOException e) {
            LOG.warn("Could not delete the folders of a group in {}: {}", disk.describe(""), e.getMessage());
        }
    }

    /** The checkpoints that the group's readable snapshots name. */
    List<Manifest> all() throws IOException {
        List<Manifest> manifests = new ArrayList<>();
        for (String name : disk.list()) {
            try {
                if (SnapshotFile.slotOf(group, name) >= 0) manifests.addAll(SnapshotFile.manifestsIn(disk, name));
            } catch (IOException e) {
                LOG.debug("No file of {} can be used again", disk.describe(name), e);
            }
        }
        return manifests;
    }

    Disk folderOf(Manifest manifest) {
        return disk.folder(nameOf(manifest));
    }

    String nameOf(Manifest manifest) {
        return filesName(manifest.id(), manifest.machine());
    }

    String fetchedName() {
        return prefix("fetched");
    }

    private String filesName(long id, int machine) {
        return prefix("files") + "-" + Long.toHexString(id) + "-" + machine;
    }

    private String workName(int machine) {
        return prefix("work") + "-" + machine;
    }

    private String prefix(String kind) {
        return "snapshot-" + group + "-" + kind;
    }
}
