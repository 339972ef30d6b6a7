package io.hedgerow.internal.platform;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a member's data from the machine's other users: mode 700 for its directory, and 600 for its files. */
final class FilePermissions {
    private static final Logger LOG = LoggerFactory.getLogger(FilePermissions.class);
    private static final Set<PosixFilePermission> OWNER = PosixFilePermissions.fromString("rwx------");

    /** Given at creation, since whoever opened a file before a later change of mode could go on reading it. */
    static final FileAttribute<?> NEW_FILE =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    static final FileAttribute<?> NEW_DIRECTORY = PosixFilePermissions.asFileAttribute(OWNER);

    private FilePermissions() {}

    /**
     * Takes all access to a directory and these files and folders in it from everybody but their owners. Only an owner may do that,
     * and a mounted volume often belongs to another user, so what cannot be changed is no reason not to start.
     */
    static void restrict(Path directory, List<String> names) throws IOException {
        boolean directoryIsPrivate = restrict(directory);
        List<String> exposed = new ArrayList<>();
        for (String name : names) {
            Path file = directory.resolve(name);
            if (!Files.isSymbolicLink(file) && !restrict(file)) exposed.add(name);
        }
        if (directoryIsPrivate || exposed.isEmpty()) return;
        LOG.warn(
                "Other users have access to {} of the files in {}, such as {}, and this user cannot change that."
                        + " Give the files to this user, on a file system that keeps modes",
                exposed.size(),
                directory,
                exposed.get(0));
    }

    /** Returns whether it is private now. It opens nothing: closing a handle on the lock file would drop the lock. */
    private static boolean restrict(Path path) throws IOException {
        Set<PosixFilePermission> mode = new HashSet<>(Files.getPosixFilePermissions(path));
        if (!mode.retainAll(OWNER)) return true;
        try {
            Files.setPosixFilePermissions(path, mode);
        } catch (FileSystemException refused) {
            return false;
        }
        // Some file systems accept the call and ignore it.
        return OWNER.containsAll(Files.getPosixFilePermissions(path));
    }
}
