package io.hedgerow.internal.platform;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The files that are open in one data directory and its folders. Thread-safe. */
final class OpenFiles implements Closeable {
    private final Path root;
    private final Set<LocalFile> files = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    OpenFiles(Path root) {
        this.root = root;
    }

    synchronized LocalFile open(Path path, OpenOption... options) throws IOException {
        requireOpen();
        LocalFile file = new LocalFile(path, files::remove, options);
        files.add(file);
        return file;
    }

    void requireOpen() throws IOException {
        if (closed) throw new IOException("the data directory " + root + " has been closed");
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        for (LocalFile file : files) file.close();
    }
}
