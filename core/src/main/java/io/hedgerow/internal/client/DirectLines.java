package io.hedgerow.internal.client;

import io.hedgerow.spi.Transport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One caller's direct lines, by member. With none, it has no timer. It belongs to the loop. */
final class DirectLines {
    private final CallTracker tracker;
    private final Transport transport;
    private final LongSupplier clusterId;
    private final Function<String, String> addresses;
    private final Map<String, DirectLine> lines = new LinkedHashMap<>();
    private boolean ticking;
    private boolean closed;

    /** {@code addresses} gives the transport's address for a member's name. */
    DirectLines(CallTracker tracker, Transport transport, LongSupplier clusterId, Function<String, String> addresses) {
        this.tracker = tracker;
        this.transport = transport;
        this.clusterId = clusterId;
        this.addresses = addresses;
    }

    /** The line to a member, which is connected or about to be tried. */
    DirectLine to(String member) {
        DirectLine line = lines.get(member);
        if (line == null) {
            line = new DirectLine(member, () -> addresses.apply(member), clusterId.getAsLong(), transport, tracker);
            if (closed) line.close();
            lines.put(member, line);
            tickSoon();
        }
        line.want();
        return line;
    }

    /** As {@link DirectLine#failedAt}. It dials nobody. */
    long failedAt(String member) {
        DirectLine line = lines.get(member);
        return line == null ? 0 : line.failedAt();
    }

    @Nullable
    DirectLine behind(Call.@Nullable Carrier carrier) {
        for (DirectLine line : lines.values()) {
            if (line.attempts.equals(carrier)) return line;
        }
        return null;
    }

    void close() {
        closed = true;
        List.copyOf(lines.values()).forEach(DirectLine::close);
    }

    private void tickSoon() {
        if (ticking || closed || lines.isEmpty()) return;
        ticking = true;
        tracker.loop().schedule(CallTracker.TICK_NANOS, this::tick);
    }

    private void tick() {
        for (DirectLine line : List.copyOf(lines.values())) {
            line.tick();
            if (line.isIdle()) {
                lines.remove(line.member);
                line.close();
            }
        }
        ticking = false;
        tickSoon();
    }
}
