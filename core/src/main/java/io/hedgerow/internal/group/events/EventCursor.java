package io.hedgerow.internal.group.events;

import io.hedgerow.api.Published;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/** The place of the next event that a subscriber wants: the first at or after this index of this position. */
public record EventCursor(long position, int index) {
    public static EventCursor startingAt(long position) {
        if (position < 0) throw new IllegalArgumentException("a position cannot be " + position);
        return new EventCursor(Math.max(1, position), 0);
    }

    public static EventCursor read(Decoder in) {
        return new EventCursor(in.varint(), in.i32());
    }

    public Encoder write(Encoder out) {
        return out.varint(position).i32(index);
    }

    boolean isAfter(Published<?> event) {
        return position > event.position() || (position == event.position() && index > event.index());
    }
}
