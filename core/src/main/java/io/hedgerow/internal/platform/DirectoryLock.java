package io.hedgerow.internal.platform;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;

/**
 * Holds a directory against other processes, by locking a file in it. Closing any handle on that file drops the whole
 * process's lock, so a rival in this JVM must not even open it. A shared lock on the directory itself stops that rival
 * first: the JDK refuses overlapping locks by inode, whatever the path or the class loader.
 */
final class DirectoryLock implements Closeable {
    static final String FILE = "lock";

    private final LocalFile againstThisProcess;
    private final LocalFile againstOthers;

    private DirectoryLock(LocalFile againstThisProcess, LocalFile againstOthers) {
        this.againstThisProcess = againstThisProcess;
        this.againstOthers = againstOthers;
    }

    static DirectoryLock acquire(Path directory) throws IOException {
        LocalFile handle = lock(new LocalFile(directory, file -> {}, READ), true, directory);
        try {
            LocalFile lockFile = new LocalFile(directory.resolve(FILE), file -> {}, CREATE, WRITE);
            return new DirectoryLock(handle, lock(lockFile, false, directory));
        } catch (Throwable e) {
            handle.close();
            throw e;
        }
    }

    /** Returns the file locked, or closes it. */
    private static LocalFile lock(LocalFile file, boolean shared, Path directory) throws IOException {
        try {
            if (!file.tryLock(shared)) throw inUse(directory, "another process");
            return file;
        } catch (Throwable e) {
            file.close();
            if (e instanceof OverlappingFileLockException) throw inUse(directory, "another node in this process");
            throw e;
        }
    }

    private static IOException inUse(Path directory, String holder) {
        return new IOException("the data directory " + directory + " is locked: it is in use by " + holder
                + ". Stop that one, or give each node a directory of its own");
    }

    @Override
    public void close() throws IOException {
        try (againstThisProcess) {
            againstOthers.close();
        }
    }
}
