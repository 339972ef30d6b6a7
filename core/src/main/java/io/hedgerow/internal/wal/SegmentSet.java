package io.hedgerow.internal.wal;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.invariant.InvariantViolation;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which segments make up the log. The name of an empty file, {@code log-span-OLDEST-NEWEST}, gives the first record
 * numbers of the oldest and the newest: without it, losing either file would look like a shorter log. After
 * recovery it belongs to the log's writer.
 */
final class SegmentSet implements Closeable {
    private static final Pattern SPAN = Pattern.compile("log-span-(0\\d{18})-(0\\d{18})");

    private final Disk disk;
    private final List<String> leftovers = new ArrayList<>();
    private final NavigableMap<Long, Segment> segments = new ConcurrentSkipListMap<>();
    private @Nullable String spanFile;
    private long oldest;
    private long newest;
    private long bytes;

    SegmentSet(Disk disk) {
        this.disk = disk;
    }

    /** Opens every segment, and changes nothing: one of them may turn out to have an unknown format. */
    void load() throws IOException {
        List<String> names = disk.list();
        for (String name : names) {
            Matcher span = SPAN.matcher(name);
            if (!span.matches()) continue;
            if (spanFile != null) leftovers.add(spanFile);
            spanFile = name;
            oldest = Long.parseLong(span.group(1));
            newest = Long.parseLong(span.group(2));
        }
        for (String name : names) {
            if (name.startsWith("log-") && !SPAN.matcher(name).matches()) load(name);
        }
        if (spanFile == null && !segments.isEmpty()) oldest = segments.firstKey();
    }

    private void load(String name) throws IOException {
        Matcher segment = Segment.NAME.matcher(name);
        boolean isSegment = segment.matches();
        long first = isSegment ? Long.parseLong(segment.group(1)) : 0;
        if (name.startsWith(SpareFiles.PREFIX) || (isSegment && first < oldest)) {
            leftovers.add(name);
        } else if (isSegment && !segments.containsKey(first)) {
            put(Segment.open(disk, first, HexFormat.fromHexDigitsToLong(segment.group(2))));
        } else {
            throw new IOException(disk.describe(name) + " is no part of a log in format " + FileHeader.VERSION
                    + ". Nothing was changed: start the release that wrote it, or move the file away");
        }
    }

    /** Finishes whatever a crash interrupted, and makes the names that {@link #load} saw durable. */
    void settle() throws IOException {
        disk.syncDirectory();
        for (String name : leftovers) disk.delete(name);
        leftovers.clear();
        if (!segments.isEmpty()) noteSpan(oldest, Math.max(newest, segments.lastKey()));
    }

    /** By their first numbers. Any thread may look; only this class changes it. */
    NavigableMap<Long, Segment> segments() {
        return segments;
    }

    /** The first number that the log should hold, or 0 for a new log. */
    long oldest() {
        return oldest;
    }

    /** The first number of what should be the newest segment, or 0 if that is not known. */
    long newest() {
        return newest;
    }

    long bytes() {
        return bytes;
    }

    /** Makes a spare file the newest segment, in place of one that has the same first number and so is empty. */
    Segment add(String spare, long first, long freshSalt) throws IOException {
        Segment empty = segments.get(first);
        // Recovery reads each segment only up to the next one's first number, so it would lose the records beyond.
        if (first < newest || (empty != null && empty.offsetOf(first) != 0))
            throw new InvariantViolation("a new segment would hide records", first, newest);
        long salt = empty == null ? freshSalt : empty.salt; // the same name, so that one rename replaces it
        if (empty != null) remove(empty);
        disk.rename(spare, Segment.name(first, salt));
        disk.syncDirectory(); // or a crash could leave a span that names a missing file
        Segment segment = Segment.open(disk, first, salt);
        put(segment);
        noteSpan(oldest == 0 ? first : oldest, first);
        return segment;
    }

    /** Durably gives up the segments that hold only lower numbers, and returns them closed. Their files remain. */
    List<Segment> removeBefore(long number) throws IOException {
        Long kept = segments.floorKey(number);
        if (kept == null) return List.of();
        noteSpan(kept, newest);
        List<Segment> removed = List.copyOf(segments.headMap(kept).values());
        for (Segment segment : removed) remove(segment);
        return removed;
    }

    private void put(Segment segment) {
        segments.put(segment.first, segment);
        bytes += segment.size;
    }

    private void remove(Segment segment) throws IOException {
        segments.remove(segment.first);
        bytes -= segment.size;
        segment.close();
    }

    private void noteSpan(long newOldest, long newNewest) throws IOException {
        String name = "log-span-" + Segment.digits(newOldest) + "-" + Segment.digits(newNewest);
        if (name.equals(spanFile)) return;
        if (spanFile == null) disk.create(name).close();
        else disk.rename(spanFile, name);
        disk.syncDirectory();
        spanFile = name;
        oldest = newOldest;
        newest = newNewest;
    }

    @Override
    public void close() throws IOException {
        for (Segment segment : segments.values()) segment.close();
    }
}
