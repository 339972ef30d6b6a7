package io.hedgerow.internal.settings;

/** Refuses a number that is out of its range, in the same words for every setting. */
public final class Bounds {
    private Bounds() {}

    /** The value, or a refusal that names the setting and its range. */
    public static long within(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(what + " must be from " + least + " to " + most + ", not " + value);
        }
        return value;
    }
}
