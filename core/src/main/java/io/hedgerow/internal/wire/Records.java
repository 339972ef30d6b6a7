package io.hedgerow.internal.wire;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.BiConsumer;

/** Writes a long list to a stream as {@link Encoder#list} would, without holding all its bytes at once. */
public final class Records {
    private Records() {}

    public static <T> void write(List<T> items, BiConsumer<T, Encoder> writer, OutputStream stream) throws IOException {
        Encoder out = new Encoder().varint(items.size());
        for (T item : items) {
            stream.write(out.array(), 0, out.size());
            out.truncate(0);
            writer.accept(item, out);
        }
        stream.write(out.array(), 0, out.size());
    }
}
