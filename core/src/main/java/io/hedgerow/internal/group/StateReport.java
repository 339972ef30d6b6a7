package io.hedgerow.internal.group;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import org.jspecify.annotations.Nullable;

/** What one replica tells another so that they can compare their states. Each report replaces the last. */
record StateReport(Marks marks, View view, boolean wantsAnswer) {
    /**
     * What the sender has concluded.
     *
     * @param generation as in {@link Trail#generation}
     * @param found where it has seen the receiver differ from it, which the receiver may have forgotten in a restart
     * @param overrules whether a majority agrees with the sender where the two differ
     */
    record View(
            long generation, Standing standing, @Nullable Difference found, boolean overrules) {
        static final View NOTHING_AMISS = new View(0, Standing.SOUND, null, false);
    }

    static StateReport read(Decoder in) {
        return new StateReport(
                Marks.read(in),
                new View(in.varint(), in.choice(Standing.ALL), in.bool() ? Difference.read(in) : null, in.bool()),
                in.bool());
    }

    void write(Encoder out) {
        marks.write(out);
        out.varint(view.generation).u8(Standing.ALL.indexOf(view.standing)).bool(view.found != null);
        if (view.found != null) view.found.write(out);
        out.bool(view.overrules).bool(wantsAnswer);
    }
}
