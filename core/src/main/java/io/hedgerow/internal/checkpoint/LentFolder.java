package io.hedgerow.internal.checkpoint;

import io.hedgerow.api.Folder;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.storage.FileStreams;
import io.hedgerow.internal.storage.Manifest;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A folder of the data directory, as a state machine sees it. */
record LentFolder(Disk disk, Consumer<String> onDamage) implements Folder {
    private static final int BUFFER_BYTES = 64 << 10;

    @Override
    public List<String> list() throws IOException {
        return disk.list();
    }

    @Override
    public long length(String name) throws IOException {
        try (DiskFile file = disk.open(checked(name))) {
            return file.size();
        }
    }

    @Override
    public InputStream read(String name) throws IOException {
        long length = length(name);
        DiskFile file = disk.open(name);
        return new BufferedInputStream(
                new FileStreams.Input(file, 0, length), (int) Math.min(BUFFER_BYTES, length + 1)) {
            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }

    /** It never syncs: a failed sync is reported only once, and must be left for the checkpoint's own to meet. */
    @Override
    public OutputStream create(String name) throws IOException {
        DiskFile file = disk.create(checked(name));
        OutputStream unbuffered = new OutputStream() {
            private long size;

            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                file.write(ByteBuffer.wrap(bytes, from, length), size);
                size += length;
            }

            @Override
            public void close() throws IOException {
                file.close();
            }
        };
        return new BufferedOutputStream(unbuffered);
    }

    @Override
    public void delete(String name) throws IOException {
        disk.delete(checked(name));
    }

    @Override
    public void link(String name, Folder target) throws IOException {
        if (!(target instanceof LentFolder other)) throw new IllegalArgumentException("not one of this node's folders");
        disk.link(checked(name), other.disk, name);
    }

    @Override
    public Optional<Path> path() {
        return disk.path();
    }

    @Override
    public void reportDamage(String what) {
        onDamage.accept(what);
    }

    static String checked(String name) {
        if (Manifest.isFileName(name)) return name;
        throw new IllegalArgumentException(
                "a file's name must be 1 to 200 ASCII letters, digits, dots, dashes and underscores, and not begin with"
                        + " a dot: '" + name + "'");
    }
}
