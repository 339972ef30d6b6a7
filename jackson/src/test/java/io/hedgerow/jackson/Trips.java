package io.hedgerow.jackson;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** Values on their way through the standard codec. */
final class Trips {
    private Trips() {}

    static String json(Object value) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        JacksonCodec.standard().write(value, value.getClass(), out);
        return out.toString(StandardCharsets.UTF_8);
    }

    static <T> T read(Class<T> type, String json) throws IOException {
        return type.cast(
                JacksonCodec.standard().read(type, new ByteArrayInputStream(json.getBytes(StandardCharsets.UTF_8))));
    }

    /** Also checks that the copy is written as the original is, since replicas compare replies. */
    @SuppressWarnings("unchecked")
    static <T> T restored(T value) throws IOException {
        String saved = json(value);
        T copy = (T) read(value.getClass(), saved);
        assertThat(json(copy)).isEqualTo(saved);
        return copy;
    }
}
