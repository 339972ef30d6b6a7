package io.hedgerow.internal.storage;

import io.hedgerow.internal.env.DiskFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Streams over a {@link DiskFile}. Closing one leaves the file open, so they can be handed to state machines. */
public final class FileStreams {
    /** A large file is synced in steps of this size, since the log's syncs queue behind each. */
    public static final long SYNC_BYTES = 4 << 20;

    private FileStreams() {}

    /** Reads one stretch of a file. */
    public static final class Input extends InputStream {
        private final DiskFile file;
        private final long end;
        private long offset;

        public Input(DiskFile file, long start, long length) {
            this.file = file;
            offset = start;
            end = start + length;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] into, int from, int length) throws IOException {
            if (length > 0 && offset == end) return -1;
            int count = (int) Math.min(length, end - offset);
            file.read(ByteBuffer.wrap(into, from, count), offset);
            offset += count;
            return count;
        }

        @Override
        public long skip(long count) {
            long skipped = Math.max(0, Math.min(count, end - offset));
            offset += skipped;
            return skipped;
        }
    }

    /** Fills an empty file, and syncs it in steps. */
    public static final class Output extends OutputStream {
        private final DiskFile file;
        private long size;
        private long synced;

        public Output(DiskFile file) {
            this.file = file;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            file.write(ByteBuffer.wrap(bytes, from, length), size);
            size += length;
            if (size - synced >= SYNC_BYTES) {
                file.sync();
                synced = size;
            }
        }
    }

    /** Keeps the size and the checksum of what it passes on. */
    static final class Checked extends OutputStream {
        private final OutputStream out;
        private final CRC32C crc = new CRC32C();
        private long size;
        private @Nullable IOException failure;

        Checked(OutputStream out) {
            this.out = out;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        /** A failure is final, so that a state machine that swallows one cannot make a partial file look whole. */
        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            if (failure != null) throw failure;
            try {
                out.write(bytes, from, length);
            } catch (IOException e) {
                failure = e;
                throw e;
            }
            crc.update(bytes, from, length);
            size += length;
        }

        long size() {
            return size;
        }

        int checksum() {
            return (int) crc.getValue();
        }
    }
}
