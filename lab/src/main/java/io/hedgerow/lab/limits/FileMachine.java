package io.hedgerow.lab.limits;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.agrona.CloseHelper;

/**
 * A state that is one file, to which each command is appended. Any earlier length of it is a frozen view. A query of 0
 * gives the length, and a query of a length gives the checksum of that much, as read back from the disk.
 */
final class FileMachine implements StateMachine {
    private static final byte[] DONE = {};
    private static final int BUFFER_BYTES = 256 << 10;

    private final Path file;
    private OutputStream out;
    private long length;

    FileMachine(Path file) {
        this.file = file;
        out = startAfresh(file);
    }

    /** A snapshot that is being written keeps the old file open. */
    private static OutputStream startAfresh(Path file) {
        try {
            Files.deleteIfExists(file);
            return new BufferedOutputStream(Files.newOutputStream(file), BUFFER_BYTES);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        byte[] bytes = new byte[command.remaining()];
        command.get(bytes);
        try {
            out.write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        length += bytes.length;
        return DONE;
    }

    @Override
    public byte[] query(ByteBuffer query) {
        long prefix = query.getLong();
        return ByteBuffer.allocate(Long.BYTES)
                .putLong(prefix == 0 ? length : checksum(prefix))
                .array();
    }

    private long checksum(long prefix) {
        CRC32C checksum = new CRC32C();
        Snapshot view = view(prefix);
        try {
            view.writeTo(new CheckedOutputStream(OutputStream.nullOutputStream(), checksum));
            return checksum.getValue();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            view.close();
        }
    }

    @Override
    public Snapshot snapshot() {
        return view(length);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        out.close();
        out = startAfresh(file);
        length = in.transferTo(out);
    }

    @Override
    public void close() {
        CloseHelper.close(out);
    }

    private Snapshot view(long prefix) {
        try {
            out.flush();
            return new Prefix(new DataInputStream(Files.newInputStream(file)), prefix);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private record Prefix(DataInputStream in, long bytes) implements Snapshot {
        @Override
        public void writeTo(OutputStream to) throws IOException {
            byte[] buffer = new byte[BUFFER_BYTES];
            for (long left = bytes; left > 0; left -= buffer.length) {
                int piece = (int) Math.min(left, buffer.length);
                in.readFully(buffer, 0, piece);
                to.write(buffer, 0, piece);
            }
        }

        @Override
        public void close() {
            CloseHelper.close(in);
        }
    }
}
