package io.hedgerow.server.dev;

import io.hedgerow.kv.model.Bytes;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place among the keys that fits in a URL, as a key itself may not.
 *
 * @param head the key, or the start of a long one
 * @param skip how many keys lie between the head and the key
 */
record Bookmark(Bytes head, int skip) {
    private static final int HEAD_BYTES = 512;
    private static final Pattern FORM = Pattern.compile("([\\w-]*)\\.(\\d{1,7})");

    static Bytes headOf(Bytes key) {
        return key.length() <= HEAD_BYTES ? key : Bytes.read(key.asBuffer(), HEAD_BYTES);
    }

    /** Reads what {@link #toString} gave. The empty text stands for the first key. */
    static Bookmark parse(String text) {
        if (text.isEmpty()) return new Bookmark(Bytes.EMPTY, 0);
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) throw new IllegalArgumentException("the bookmark is not one that a list of keys gave");
        return new Bookmark(
                Bytes.copyOf(Base64.getUrlDecoder().decode(parts.group(1))), Integer.parseInt(parts.group(2)));
    }

    @Override
    public String toString() {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(head.toArray()) + "." + skip;
    }
}
