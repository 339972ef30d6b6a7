package io.hedgerow.internal.platform;

import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.spi.DiskFullException;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A file on the local disk. A {@code FileChannel} closes for good when any thread that uses it is interrupted, as a
 * user's thread may be. An asynchronous channel does not, so this uses one, and runs its work on the calling thread.
 */
final class LocalFile implements DiskFile {
    /** The JDK copies a heap buffer through a direct one of the same size, and keeps that for the thread's life. */
    private static final int MAX_TRANSFER_BYTES = 1 << 20;

    private static final long NEARLY_FULL_BYTES = 2L * MAX_TRANSFER_BYTES;
    private static final ExecutorService CALLING_THREAD = new CallingThread();

    private final Path path;
    private final AsynchronousFileChannel channel;
    private final Consumer<LocalFile> onClosed;

    LocalFile(Path path, Consumer<LocalFile> onClosed, OpenOption... options) throws IOException {
        this.path = path;
        this.onClosed = onClosed;
        try {
            channel = AsynchronousFileChannel.open(path, Set.of(options), CALLING_THREAD, FilePermissions.NEW_FILE);
        } catch (IOException e) {
            throw classify(path, e);
        }
    }

    /** Java hides the error's number and may translate its text, so the free space is consulted as well. */
    static IOException classify(Path path, IOException failure) {
        boolean typed = failure.getClass() != IOException.class && failure.getClass() != FileSystemException.class;
        if (typed) return failure;
        String text = String.valueOf(failure.getMessage());
        File directory = path.resolveSibling("").toFile();
        boolean full = text.contains("No space left")
                || text.contains("quota exceeded")
                || (directory.getTotalSpace() > 0 && directory.getUsableSpace() < NEARLY_FULL_BYTES);
        return full
                ? new DiskFullException("the disk is full: no room for " + path + " (" + text + ")", failure)
                : new IOException("cannot use " + path + ": " + text, failure);
    }

    @Override
    public long size() throws IOException {
        return channel.size();
    }

    @Override
    public void read(ByteBuffer into, long offset) throws IOException {
        long at = offset;
        while (into.hasRemaining()) {
            int count = outcome(channel.read(nextPiece(into), at));
            if (count < 0) throw new EOFException(path + " ends before byte " + (at + into.remaining()));
            into.position(into.position() + count);
            at += count;
        }
    }

    @Override
    public void write(ByteBuffer from, long offset) throws IOException {
        long at = offset;
        try {
            while (from.hasRemaining()) {
                int count = outcome(channel.write(nextPiece(from), at));
                from.position(from.position() + count);
                at += count;
            }
        } catch (IOException e) {
            throw classify(path, e);
        }
    }

    /** A failure is never reported as a full disk, which would invite a retry. */
    @Override
    public void sync() throws IOException {
        channel.force(false);
    }

    void syncWithMetadata() throws IOException {
        channel.force(true);
    }

    /** Takes a lock, which lasts until the file is closed. */
    boolean tryLock(boolean shared) throws IOException {
        return channel.tryLock(0, Long.MAX_VALUE, shared) != null;
    }

    @Override
    public void close() throws IOException {
        onClosed.accept(this);
        channel.close();
    }

    private static ByteBuffer nextPiece(ByteBuffer buffer) {
        return buffer.slice(buffer.position(), Math.min(buffer.remaining(), MAX_TRANSFER_BYTES));
    }

    private static int outcome(Future<Integer> finished) throws IOException {
        try {
            return finished.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while waiting for the disk", e);
        }
    }

    private static final class CallingThread extends AbstractExecutorService {
        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public void shutdown() {}

        @Override
        public List<Runnable> shutdownNow() {
            return List.of();
        }

        @Override
        public boolean isShutdown() {
            return false;
        }

        @Override
        public boolean isTerminated() {
            return false;
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) {
            return false;
        }
    }
}
