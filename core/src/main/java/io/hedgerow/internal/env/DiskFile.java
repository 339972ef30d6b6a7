package io.hedgerow.internal.env;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * An open file, which one thread may write while others read. A crash may lose any of the 512-byte sectors written
 * since the last {@link #sync}, each keeping its old or its new content.
 */
public interface DiskFile extends Closeable {
    long size() throws IOException;

    /** Fills the buffer from the offset; throws {@link EOFException} if the file ends first. */
    void read(ByteBuffer into, long offset) throws IOException;

    /** Writes the whole buffer at the offset, growing the file if need be. */
    void write(ByteBuffer from, long offset) throws IOException;

    /** Makes the content and the size durable. */
    void sync() throws IOException;
}
