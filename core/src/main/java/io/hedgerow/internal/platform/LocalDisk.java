package io.hedgerow.internal.platform;

import static java.nio.file.StandardOpenOption.READ;

import io.hedgerow.files.FileErrors;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A data directory, held against other processes and other nodes of this one until it is closed. */
public final class LocalDisk extends LocalDirectory implements Closeable {
    private static final Pattern TOLERATED =
            Pattern.compile("lock|identity.*|grants(\\.part)?|log-.*|snapshot-.*|lost\\+found|\\..*");

    /** k3s and RKE2 keep a member's settings and its name in its data directory. */
    private static final Set<String> GUESTS = Set.of("config", "name");

    private final OpenFiles openFiles;
    private final DirectoryLock lock;
    private boolean closed;

    private LocalDisk(Path directory, OpenFiles openFiles) throws IOException {
        super(directory, Files.getFileStore(directory), openFiles);
        this.openFiles = openFiles;
        lock = DirectoryLock.acquire(directory);
    }

    /**
     * Opens a directory, creating it if need be, and makes it private to its owner.
     *
     * @throws IOException if it is in use, holds files that are not Hedgerow's, or cannot be written
     */
    public static LocalDisk open(Path path) throws IOException {
        try (OpenedParts opened = new OpenedParts()) {
            create(path.toAbsolutePath());
            Path directory = path.toRealPath();
            refuseForeignFiles(directory);
            syncAncestors(directory);
            LocalDisk disk = opened.add(new LocalDisk(directory, new OpenFiles(directory)));
            // Under the lock, so that no running member is renaming the files.
            FilePermissions.restrict(
                    directory,
                    Stream.concat(Stream.of(DirectoryLock.FILE), disk.list().stream())
                            .toList());
            return opened.keep(disk);
        } catch (AccessDeniedException e) {
            throw new IOException(
                    "cannot use the data directory " + path + ": permission denied for " + e.getFile(), e);
        } catch (FileSystemException e) {
            throw new IOException("cannot use the data directory " + path + ": " + FileErrors.describe(e), e);
        }
    }

    private static void create(Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent == null || Files.isDirectory(directory)) return;
        // In this order, since another node may be making a parent that the two share.
        if (Files.exists(directory) && !Files.isDirectory(directory)) {
            throw new IOException("cannot keep data in " + directory + ": it is a file, not a directory");
        }
        if (Files.isSymbolicLink(directory) && !Files.isDirectory(directory)) {
            throw new IOException("cannot keep data in " + directory + ": it is a link to "
                    + Files.readSymbolicLink(directory) + ", which cannot be reached");
        }
        create(parent);
        Files.createDirectories(directory, FilePermissions.NEW_DIRECTORY);
    }

    /** A name is durable once its parent is synced, which whoever made the directory may never have done. */
    private static void syncAncestors(Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent == null || !deviceOf(parent).equals(deviceOf(directory))) return;
        try (LocalFile handle = new LocalFile(parent, file -> {}, READ)) {
            handle.syncWithMetadata();
        } catch (AccessDeniedException e) {
            // A parent that may be entered but not read cannot be synced, and is no reason not to start.
        }
        syncAncestors(parent);
    }

    private static Object deviceOf(Path directory) throws IOException {
        return Files.getAttribute(directory, "unix:dev");
    }

    private static void refuseForeignFiles(Path directory) throws IOException {
        List<String> foreign = names(directory).stream()
                .filter(name -> !TOLERATED.matcher(name).matches())
                .filter(name -> !(GUESTS.contains(name) && Files.isRegularFile(directory.resolve(name))))
                .limit(5)
                .toList();
        if (foreign.isEmpty()) return;
        String hint = foreign.contains("member") ? " It looks like etcd's, whose format Hedgerow does not read." : "";
        throw new IOException("the data directory " + directory + " holds files that are not Hedgerow's, such as "
                + String.join(", ", foreign) + "." + hint + " Nothing was changed: choose an empty directory");
    }

    @Override
    public List<String> list() throws IOException {
        return super.list().stream()
                .filter(name -> !name.equals(DirectoryLock.FILE) && !name.equals("lost+found") && !name.startsWith("."))
                .filter(name -> !GUESTS.contains(name))
                .toList();
    }

    /** Closes every file first, so that a thread that outlives its node cannot write under the next owner. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) return;
        closed = true;
        try (lock) {
            openFiles.close();
        }
    }
}
