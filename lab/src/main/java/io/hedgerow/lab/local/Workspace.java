package io.hedgerow.lab.local;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A temporary directory and whatever runs in it. All of it goes at {@link #close}, or when the JVM is told to end. */
public final class Workspace implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Workspace.class);

    private final Path directory;
    private final Deque<AutoCloseable> tenants = new ArrayDeque<>();
    private final Thread atExit = new Thread(this::clear, "workspace-cleanup");

    private Workspace(Path directory) {
        this.directory = directory;
    }

    public static Workspace under(Path parent) throws IOException {
        if (!Files.isDirectory(parent) || !Files.isWritable(parent)) {
            throw new IOException("cannot keep temporary data in " + parent + ": it is not a writable directory");
        }
        FileStore store = Files.getFileStore(parent);
        if (store.type().equals("tmpfs")) {
            LOG.warn("{} is held in memory, where syncs cost nothing: the figures will be too good", parent);
        }
        Workspace workspace = new Workspace(Files.createTempDirectory(parent, "hedgerow-lab-"));
        Runtime.getRuntime().addShutdownHook(workspace.atExit);
        return workspace;
    }

    public Path directory() {
        return directory;
    }

    /** Has something closed before the directory is removed, the newest first. */
    public synchronized <T extends AutoCloseable> T own(T tenant) {
        tenants.push(tenant);
        return tenant;
    }

    @Override
    public void close() {
        clear();
        try {
            Runtime.getRuntime().removeShutdownHook(atExit);
        } catch (IllegalStateException e) {
            LOG.debug("the JVM is ending already", e);
        }
    }

    private synchronized void clear() {
        try {
            CloseHelper.closeAll(tenants);
        } finally {
            tenants.clear();
            IoUtil.delete(directory.toFile(), true);
        }
    }
}
