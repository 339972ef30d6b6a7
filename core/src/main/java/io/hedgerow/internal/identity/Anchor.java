package io.hedgerow.internal.identity;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import java.io.IOException;
import java.util.HexFormat;
import java.util.random.RandomGenerator;

/**
 * An empty file that each start creates, and whose {@linkplain Disk#identityOf identity} it saves. If the next start
 * finds another identity there, the directory is a copy. Each start uses a new name. With a fixed name, an old copy
 * that was restored over the directory would overwrite the file in place, keep its identity, and go unnoticed.
 *
 * @param name a random number that makes up the file's name; never 0 for a real one
 */
public record Anchor(long name, long identity) {
    public static final Anchor NONE = new Anchor(0, 0);

    private static final String PREFIX = "identity.anchor-";

    /** Creates and syncs a new anchor. Earlier ones must stay until an identity that names this one is saved. */
    public static Anchor create(Disk disk, RandomGenerator random) throws IOException {
        long name = random.nextLong() | 1;
        try (DiskFile file = disk.create(fileOf(name))) {
            file.sync();
        }
        disk.syncDirectory();
        return new Anchor(name, disk.identityOf(fileOf(name)));
    }

    public boolean showsCopy(Disk disk) throws IOException {
        if (equals(NONE)) return false;
        return !disk.list().contains(fileOf(name)) || disk.identityOf(fileOf(name)) != identity;
    }

    public void deleteOthers(Disk disk) throws IOException {
        for (String file : disk.list()) {
            if (file.startsWith(PREFIX) && !file.equals(fileOf(name))) disk.delete(file);
        }
    }

    private static String fileOf(long name) {
        return PREFIX + HexFormat.of().toHexDigits(name);
    }
}
