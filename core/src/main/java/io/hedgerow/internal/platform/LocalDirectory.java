package io.hedgerow.internal.platform;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.env.DiskSpace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileStore;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real data directory, or a folder in one. */
class LocalDirectory implements Disk {
    private final Path directory;
    private final FileStore volume;
    private final OpenFiles openFiles;
    private final Object directorySync = new Object();
    private @Nullable IOException directorySyncFailure;

    LocalDirectory(Path directory, FileStore volume, OpenFiles openFiles) {
        this.directory = directory;
        this.volume = volume;
        this.openFiles = openFiles;
    }

    static List<String> names(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    @Override
    public List<String> list() throws IOException {
        return names(directory);
    }

    @Override
    public DiskFile open(String name) throws IOException {
        return openFiles.open(resolve(name), READ, WRITE);
    }

    @Override
    public DiskFile create(String name) throws IOException {
        delete(name); // truncating it would pull the content from under its readers
        return openFiles.open(resolve(name), CREATE_NEW, READ, WRITE);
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

    @Override
    public Disk folder(String name) {
        return new LocalDirectory(directory.resolve(name), volume, openFiles);
    }

    @Override
    public Disk createFolder(String name) throws IOException {
        Path folder = resolve(name);
        try {
            Files.createDirectories(folder, FilePermissions.NEW_DIRECTORY);
        } catch (IOException e) {
            throw LocalFile.classify(folder, e);
        }
        return folder(name);
    }

    /** An engine may have made folders of its own inside it. */
    @Override
    public void deleteFolder(String name) throws IOException {
        Path folder = resolve(name);
        if (!Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) return;
        try (Stream<Path> tree = Files.walk(folder)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) Files.deleteIfExists(path);
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public void link(String name, Disk target, String newName) throws IOException {
        Path link = target.path().orElseThrow().resolve(newName);
        try {
            Files.createLink(link, resolve(name));
        } catch (FileSystemException e) {
            throw LocalFile.classify(link, e);
        }
    }

    @Override
    public Optional<Path> path() {
        return Optional.of(directory);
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

    private Path resolve(String name) throws IOException {
        openFiles.requireOpen();
        return directory.resolve(name);
    }
}
