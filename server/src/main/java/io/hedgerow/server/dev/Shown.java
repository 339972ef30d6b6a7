package io.hedgerow.server.dev;

import io.hedgerow.kv.model.Bytes;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A key or a value as a person can read it.
 *
 * @param bytes the length of the whole
 * @param cut whether the text is only its start
 * @param escaped whether the text has {@code \xNN} in place of bytes that are no text
 */
record Shown(String text, int bytes, boolean cut, boolean escaped) {
    private static final int PREVIEW_BYTES = 4096;

    /** Whole characters as a reader counts them, so that no accent or emoji is split. */
    private static final Pattern PREVIEW = Pattern.compile("\\X{0,80}");

    static Shown whole(Bytes content) {
        return decode(content, content.length());
    }

    static Shown preview(Bytes content) {
        Shown start = decode(content, Math.min(content.length(), PREVIEW_BYTES));
        Matcher kept = PREVIEW.matcher(start.text);
        if (!kept.lookingAt() || kept.end() == start.text.length()) return start;
        return new Shown(kept.group(), start.bytes, true, start.escaped);
    }

    private static Shown decode(Bytes content, int length) {
        boolean whole = length == content.length();
        ByteBuffer in = content.asBuffer().limit(length);
        CharBuffer run = CharBuffer.allocate(length);
        CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
        StringBuilder text = new StringBuilder();
        boolean escaped = false;
        CoderResult result;
        do {
            result = decoder.decode(in, run.clear(), whole);
            for (run.flip(); run.hasRemaining(); ) {
                char next = run.get();
                boolean invisible = (next < ' ' || next == 0x7f) && next != '\n' && next != '\r' && next != '\t';
                text.append(invisible ? escape((byte) next) : String.valueOf(next));
                escaped |= invisible;
            }
            if (result.isError()) text.append(escape(in.get()));
            escaped |= result.isError();
        } while (result.isError());
        return new Shown(text.toString(), content.length(), !whole, escaped);
    }

    private static String escape(byte value) {
        return "\\x" + HexFormat.of().toHexDigits(value);
    }
}
