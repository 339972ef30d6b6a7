package io.hedgerow.server.snapshot;

import io.hedgerow.server.proto.AuthState;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.Part;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.List;

/**
 * The file that {@code etcdctl snapshot save} took from release 1.0.0.
 *
 * <p>It holds a line that names the format, the revision in eight bytes, and {@link Part}s, each after its length in
 * four. Zeros follow, at least four and up to a multiple of 512 bytes, and then a SHA-256 of all before it.
 */
final class KeysFile implements SavedStore {
    static final String FORMAT = "hedgerow keys 1\n";

    private final FileChannel file;
    private final long revision;

    KeysFile(FileChannel file) throws IOException {
        this.file = file;
        Sha256.verify(file);
        revision = from(FORMAT.length()).readLong();
    }

    @Override
    public long revision() {
        return revision;
    }

    @Override
    public AuthState auth() {
        return AuthState.getDefaultInstance();
    }

    @Override
    public List<String> warnings() {
        return List.of();
    }

    @Override
    public void copyTo(Sink sink) throws IOException {
        DataInputStream in = from(FORMAT.length() + Long.BYTES);
        for (int length = nextLength(in); length != 0; length = nextLength(in)) {
            Part part = Part.parseFrom(in.readNBytes(length));
            for (Part.Lease lease : part.getLeasesList()) sink.add(lease);
            for (KeyValue entry : part.getEntriesList()) sink.add(entry);
        }
    }

    private int nextLength(DataInputStream in) throws IOException {
        try {
            int length = in.readInt();
            if (length < 0 || length > file.size())
                throw new DamagedFileException("it claims a part of " + length + " bytes");
            return length;
        } catch (EOFException ended) {
            throw new DamagedFileException("it ends too soon");
        }
    }

    private DataInputStream from(long position) throws IOException {
        return new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(position))));
    }
}
