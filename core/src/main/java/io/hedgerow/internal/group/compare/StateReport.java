package io.hedgerow.internal.group.compare;

import io.hedgerow.internal.group.apply.Choice;
import io.hedgerow.internal.group.apply.Difference;
import io.hedgerow.internal.group.apply.Marks;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import org.jspecify.annotations.Nullable;

/** What one replica tells another so that they can compare their states. Each report replaces the last. */
record StateReport(Marks marks, View view, boolean wantsAnswer) {
    /**
     * What the sender has concluded.
     *
     * @param found where it has seen the receiver differ from it, which the receiver may have forgotten in a restart
     * @param overrules whether a majority agrees with the sender where the two differ
     */
    record View(Choice choice, Standing standing, @Nullable Difference found, boolean overrules) {
        static final View NOTHING_AMISS = new View(Choice.NONE, Standing.SOUND, null, false);

        long generation() {
            return choice.generation();
        }
    }

    static StateReport read(Decoder in) {
        return new StateReport(
                Marks.read(in),
                new View(Choice.read(in), in.choice(Standing.ALL), in.bool() ? Difference.read(in) : null, in.bool()),
                in.bool());
    }

    void write(Encoder out) {
        marks.write(out);
        view.choice.write(out);
        out.u8(Standing.ALL.indexOf(view.standing)).bool(view.found != null);
        if (view.found != null) view.found.write(out);
        out.bool(view.overrules).bool(wantsAnswer);
    }
}
