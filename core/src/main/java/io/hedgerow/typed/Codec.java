package io.hedgerow.typed;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Turns a typed machine's records, replies and state into bytes and back. It must be thread-safe, and give the same bytes
 * for the same value in every JVM. What it reads must behave as what was written did, down to the order of a collection.
 */
public interface Codec {
    /** Writes a value that is declared as this type. It leaves the stream open. */
    void write(@Nullable Object value, Type type, OutputStream out) throws IOException;

    /**
     * Reads the whole stream as a value of this type.
     *
     * @throws IOException if the bytes are not such a value, or its constructor refuses them
     */
    @Nullable
    Object read(Type type, InputStream in) throws IOException;
}
