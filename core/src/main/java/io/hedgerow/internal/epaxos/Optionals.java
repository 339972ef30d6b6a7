package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Encodes a field that may be absent. */
final class Optionals {
    private Optionals() {}

    static <T> @Nullable T read(Decoder in, Function<Decoder, T> reader) {
        return in.bool() ? reader.apply(in) : null;
    }

    static <T> void write(Encoder out, @Nullable T field, BiConsumer<T, Encoder> writer) {
        out.bool(field != null);
        if (field != null) writer.accept(field, out);
    }
}
