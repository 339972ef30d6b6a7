package io.hedgerow.examples;

import io.hedgerow.api.Result;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Commands and replies as UTF-8. */
final class Text {
    private Text() {}

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    static String of(ByteBuffer bytes) {
        return StandardCharsets.UTF_8.decode(bytes).toString();
    }

    static String of(Result result) {
        return new String(result.reply(), StandardCharsets.UTF_8);
    }
}
