package io.hedgerow.internal.group.events;

import io.hedgerow.api.Published;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;

/** Some events of one machine, with none left out between them, and where the next page begins. */
public record EventPage(List<Published<byte[]>> events, EventCursor next) {
    public static EventPage empty(EventCursor next) {
        return new EventPage(List.of(), next);
    }

    public static EventPage read(Decoder in) {
        return new EventPage(in.list(EventPage::readEvent), EventCursor.read(in));
    }

    public Encoder write(Encoder out) {
        return next.write(out.list(events, EventPage::writeEvent));
    }

    static Published<byte[]> readEvent(Decoder in) {
        return new Published<>(in.varint(), (int) in.varint(), in.bytes());
    }

    static void writeEvent(Published<byte[]> event, Encoder out) {
        out.varint(event.position()).varint(event.index()).bytes(event.event());
    }
}
