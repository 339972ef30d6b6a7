package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change of leader. It is the note of a value, and takes effect if that is decided while its term still runs.
 *
 * @param term the term that it ends
 * @param leader the next leader, or {@link Host#NOBODY}
 * @param incarnation the one core of that member which may use {@link Proposal#TOP}. A later core would not know in
 *     which slots that priority has been used, and could give it to a second value.
 * @param outgoingCost the typical latency in nanoseconds under the outgoing leader, or 0 if it was not measured
 */
record LeaderChange(long term, long leader, long incarnation, Reason reason, long outgoingCost) {
    enum Reason {
        /** There was no leader, or it failed somebody. */
        TAKEOVER,
        /** To measure the new leader. */
        TRIAL,
        /** A trial that begins a new round of them, because conditions have changed. */
        SURVEY,
        /** The new leader is the best known. */
        BEST,
        /** An operator asked. */
        REQUESTED;

        boolean isTrial() {
            return this == TRIAL || this == SURVEY;
        }
    }

    /** In the order of their codes. */
    static final List<Reason> REASONS =
            List.of(Reason.TAKEOVER, Reason.TRIAL, Reason.SURVEY, Reason.BEST, Reason.REQUESTED);

    static @Nullable LeaderChange in(byte[] note) {
        return note.length == 0 ? null : read(new Decoder(note));
    }

    static LeaderChange read(Decoder in) {
        return new LeaderChange(in.varint(), in.i64(), in.varint(), in.choice(REASONS), in.varint());
    }

    void write(Encoder out) {
        out.varint(term).i64(leader).varint(incarnation);
        out.u8(REASONS.indexOf(reason)).varint(outgoingCost);
    }

    byte[] toNote() {
        Encoder out = new Encoder();
        write(out);
        return out.toByteArray();
    }
}
