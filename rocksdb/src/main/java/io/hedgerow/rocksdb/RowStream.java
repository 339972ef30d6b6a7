package io.hedgerow.rocksdb;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** The default format of a snapshot: a mark with the version, each key and value after its length, and a length of -1. */
final class RowStream {
    private static final int VERSION_1 = 0x48525731; // HRW1
    private static final int END = -1;

    private RowStream() {}

    static void write(ReadableRows rows, OutputStream stream) throws IOException {
        DataOutputStream out = new DataOutputStream(stream);
        out.writeInt(VERSION_1);
        for (ReadableRows.Row row : rows.scanPrefix(new byte[0])) {
            out.writeInt(row.key().length);
            out.write(row.key());
            out.writeInt(row.value().length);
            out.write(row.value());
        }
        out.writeInt(END);
    }

    static void read(InputStream stream, Rows rows) throws IOException {
        DataInputStream in = new DataInputStream(stream);
        if (in.readInt() != VERSION_1) {
            throw new IOException(
                    "the snapshot is not a RocksStateMachine's; override readSnapshot to read another format");
        }
        for (int keyLength = in.readInt(); keyLength != END; keyLength = in.readInt()) {
            byte[] key = readBytes(in, keyLength);
            rows.put(key, readBytes(in, in.readInt()));
        }
    }

    private static byte[] readBytes(InputStream in, int length) throws IOException {
        if (length < 0) throw new IOException("the snapshot gives a row a length of " + length);
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) throw new EOFException("the snapshot ends within a row");
        return bytes;
    }
}
