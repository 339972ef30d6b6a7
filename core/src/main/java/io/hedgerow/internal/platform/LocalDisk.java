package io.hedgerow.internal.platform;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.env.DiskSpace;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A data directory, held against other processes and other nodes of this one until it is closed. */
public final class LocalDisk implements Disk, Closeable {
    private static final Pattern TOLERATED = Pattern.compile("lock|identity.*|log-.*|snapshot-.*|lost\\+found|\\..*");

    private final Path directory;
    private final FileStore volume;
    private final DirectoryLock lock;
    private final Set<LocalFile> openFiles = ConcurrentHashMap.newKeySet();
    private final Object directorySync = new Object();
    private @Nullable IOException directorySyncFailure;
    private volatile boolean closed;

    private LocalDisk(Path directory) throws IOException {
        this.directory = directory;
        volume = Files.getFileStore(directory);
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
            LocalDisk disk = opened.add(new LocalDisk(directory));
            // Under the lock, so that no running member is renaming the files.
            FilePermissions.restrict(
                    directory,
                    Stream.concat(Stream.of(DirectoryLock.FILE), disk.list().stream())
                            .toList());
            return opened.keep(disk);
        } catch (AccessDeniedException e) {
            throw new IOException(
                    "cannot use the data directory " + path + ": permission denied for " + e.getFile(), e);
        }
    }

    private static void create(Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent == null || Files.isDirectory(directory)) return;
        // In this order, since another node may be making a parent that the two share.
        if (Files.exists(directory) && !Files.isDirectory(directory)) {
            throw new IOException("cannot keep data in " + directory + ": it is a file, not a directory");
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
                .limit(5)
                .toList();
        if (foreign.isEmpty()) return;
        String hint = foreign.contains("member") ? " It looks like etcd's, whose format Hedgerow does not read." : "";
        throw new IOException("the data directory " + directory + " holds files that are not Hedgerow's, such as "
                + String.join(", ", foreign) + "." + hint + " Nothing was changed: choose an empty directory");
    }

    private static List<String> names(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    @Override
    public List<String> list() throws IOException {
        return names(directory).stream()
                .filter(name -> !name.equals(DirectoryLock.FILE) && !name.equals("lost+found") && !name.startsWith("."))
                .toList();
    }

    @Override
    public DiskFile open(String name) throws IOException {
        return track(name, READ, WRITE);
    }

    @Override
    public DiskFile create(String name) throws IOException {
        delete(name); // truncating it would pull the content from under its readers
        return track(name, CREATE_NEW, READ, WRITE);
    }

    @Override
    public void rename(String from, String to) throws IOException {
        Path target = resolve(to);
        try {
            Files.move(resolve(from), target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw LocalFile.classify(target, e);
        }
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(resolve(name));
    }

    /** Linux reports a failure once, to whichever thread syncs first. A later success would prove nothing. */
    @Override
    public void syncDirectory() throws IOException {
        try (LocalFile handle = new LocalFile(resolve(""), file -> {}, READ)) {
            synchronized (directorySync) {
                try {
                    if (directorySyncFailure == null) handle.syncWithMetadata();
                } catch (IOException e) {
                    directorySyncFailure = e;
                }
                if (directorySyncFailure == null) return;
                throw new IOException(
                        "cannot sync " + directory + ": " + directorySyncFailure.getMessage(), directorySyncFailure);
            }
        }
    }

    /**
     * The inode's number and the time of its creation, since a copy may be given the number of a deleted original. The
     * device is left out because it changes with a remount, and the time of the last change because chown moves it.
     */
    @Override
    public long identityOf(String name) throws IOException {
        Path file = resolve(name);
        long inode = (Long) Files.getAttribute(file, "unix:ino");
        FileTime created = (FileTime) Files.getAttribute(file, "creationTime");
        return Long.rotateLeft(inode, Integer.SIZE) ^ created.toMillis();
    }

    @Override
    public DiskSpace space() throws IOException {
        long used = volume.getTotalSpace() - volume.getUnallocatedSpace();
        long free = volume.getUsableSpace();
        return new DiskSpace(used + free, free);
    }

    @Override
    public String describe(String name) {
        return directory.resolve(name).toString();
    }

    /** Closes every file first, so that a thread that outlives its node cannot write under the next owner. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) return;
        closed = true;
        try (lock) {
            for (LocalFile file : openFiles) file.close();
        }
    }

    private synchronized LocalFile track(String name, OpenOption... options) throws IOException {
        LocalFile file = new LocalFile(resolve(name), openFiles::remove, options);
        openFiles.add(file);
        return file;
    }

    private Path resolve(String name) throws IOException {
        if (closed) throw new IOException("the data directory " + directory + " has been closed");
        return directory.resolve(name);
    }
}
