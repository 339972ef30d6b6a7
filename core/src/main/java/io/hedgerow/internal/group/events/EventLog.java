package io.hedgerow.internal.group.events;

import io.hedgerow.api.Published;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.shared.FairShares;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Records;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A group's latest events. Subscribers hold only a cursor into them, so a slow one costs no memory. The events travel in
 * snapshots, or a member that restarts or catches up would have a gap. How many are kept may differ between members. It
 * belongs to the apply thread.
 */
public final class EventLog {
    private static final int PAGE_BYTES = 256 << 10;
    private static final int OVERHEAD_BYTES = 80;

    private record Kept(int machine, Published<byte[]> published) {
        long position() {
            return published.position();
        }

        int cost() {
            return published.event().length + OVERHEAD_BYTES;
        }
    }

    private final FairShares.Share share;
    /** In order. Those before {@link #first} have been dropped, and are null. */
    private final List<@Nullable Kept> kept = new ArrayList<>();

    private int first;
    private long bytes;
    private long droppedThrough;
    private volatile long latest;

    /** {@code share} says how many bytes this group may keep. */
    public EventLog(FairShares.Share share) {
        this.share = share;
    }

    /** The position of the last command that published anything, or 0. For any thread. */
    public long latest() {
        return latest;
    }

    /** Adds the next event. Those of the last command stay, however large, or nobody could ever get them. */
    public void add(int machine, Published<byte[]> event) {
        Kept added = new Kept(machine, event);
        kept.add(added);
        bytes += added.cost();
        latest = event.position();
        for (long most = share.claim(); bytes > most && at(first).position() < latest; ) dropOldestCommand();
    }

    /**
     * The next events of a machine.
     *
     * @throws RejectedException if some that the cursor has yet to pass were dropped
     */
    public EventPage read(int machine, EventCursor from) {
        if (from.position() <= droppedThrough) {
            throw new RejectedException(
                    Reason.NOT_FOUND,
                    "the events from position " + from.position() + " are no longer kept, only those after "
                            + droppedThrough
                            + "; read the state again and subscribe after its position, or give members"
                            + " a larger eventRetention");
        }
        List<Published<byte[]>> page = new ArrayList<>();
        long size = 0;
        for (int index = search(from); index < kept.size(); index++) {
            Kept next = at(index);
            size += next.cost();
            if (size > PAGE_BYTES && size > next.cost()) {
                return new EventPage(page, new EventCursor(next.position(), next.published.index()));
            }
            if (next.machine == machine) page.add(next.published);
        }
        return new EventPage(page, from.position() > latest ? from : new EventCursor(latest + 1, 0));
    }

    public Snapshot freeze() {
        byte[] head = new Encoder().varint(droppedThrough).toByteArray();
        List<Kept> frozen =
                IntStream.range(first, kept.size()).mapToObj(this::at).toList();
        return stream -> {
            stream.write(head);
            Records.write(frozen, (each, out) -> EventPage.writeEvent(each.published, out.u8(each.machine)), stream);
        };
    }

    public void clear() {
        kept.clear();
        first = 0;
        bytes = 0;
        droppedThrough = 0;
        latest = 0;
        share.release();
    }

    public void restore(Decoder in) {
        droppedThrough = in.varint();
        for (int left = in.length(); left > 0; left--) add(in.u8(), EventPage.readEvent(in));
    }

    private void dropOldestCommand() {
        droppedThrough = at(first).position();
        while (at(first).position() == droppedThrough) {
            bytes -= at(first).cost();
            kept.set(first++, null);
        }
        if (first < kept.size() / 2) return;
        kept.subList(0, first).clear();
        first = 0;
    }

    /** The index of the first event that the cursor has not passed. */
    private int search(EventCursor cursor) {
        int low = first;
        for (int high = kept.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (cursor.isAfter(at(middle).published)) low = middle + 1;
            else high = middle;
        }
        return low;
    }

    private Kept at(int index) {
        return Objects.requireNonNull(kept.get(index));
    }
}
