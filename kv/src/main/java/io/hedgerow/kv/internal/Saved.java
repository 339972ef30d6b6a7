package io.hedgerow.kv.internal;

import io.hedgerow.kv.internal.codec.Input;
import io.hedgerow.kv.internal.codec.Output;
import io.hedgerow.kv.internal.rows.Sweep;

/** The row that makes an engine's rows a whole checkpoint. It begins with the format of them all. */
record Saved(long position, Counters counters, Sweep sweep) {
    private static final int FORMAT = 1;

    byte[] encode() {
        Output out = new Output().number(FORMAT).number(position);
        counters.writeTo(out);
        sweep.writeTo(out);
        return out.take();
    }

    static Saved read(Input in) {
        long format = in.number();
        if (format != FORMAT) {
            throw new IllegalStateException(
                    "the key-value store's rows have format " + format + ", and this release reads " + FORMAT);
        }
        return new Saved(in.number(), Counters.read(in), Sweep.read(in));
    }
}
