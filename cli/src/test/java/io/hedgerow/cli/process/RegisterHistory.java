package io.hedgerow.cli.process;

import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * The reads and writes of one key, and whether they are linearizable. Every write has a value of its own, which makes
 * the question exact and cheap (Gibbons and Korach, "Testing Shared Memories", 1997).
 *
 * <p>A write and the reads of its value must take effect in one unbroken run. If one of them ends before another
 * begins, the run must span that gap, so no other such gap may overlap it. Otherwise the run fits in any instant at
 * which all of them are open, so those instants may not all lie within another run's gap.
 */
public final class RegisterHistory {
    /** The end of a write whose outcome is unknown: it may take effect at any later time, or never. */
    public static final long NEVER = Long.MAX_VALUE;

    /** A call. The key's first value is empty. */
    public record Call(boolean write, String value, long start, long end) {}

    private record Run(String value, long firstEnd, long lastStart) {
        boolean spansGap() {
            return firstEnd < lastStart;
        }
    }

    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();

    public void add(Call call) {
        calls.add(call);
    }

    public void read(Client client, String key) throws IOException {
        long start = System.nanoTime();
        String value = client.get(key);
        add(new Call(false, value, start, System.nanoTime()));
    }

    public void write(Client client, String key, String value) throws IOException {
        long start = System.nanoTime();
        long end = NEVER;
        try {
            client.put(key, value);
            end = System.nanoTime();
        } finally {
            add(new Call(true, value, start, end));
        }
    }

    public int size() {
        return calls.size();
    }

    /** Why the history is not linearizable, if it is not. */
    public Optional<String> violation() {
        Map<String, Call> writes = new HashMap<>(Map.of("", new Call(true, "", Long.MIN_VALUE, Long.MIN_VALUE)));
        for (Call call : calls) {
            if (call.write() && writes.put(call.value(), call) != null)
                throw new IllegalStateException("written twice: " + call);
        }
        Map<String, Run> runs = new HashMap<>();
        for (Call call :
                Stream.concat(Stream.of(writes.get("")), calls.stream()).toList()) {
            Call write = writes.get(call.value());
            if (write == null || call.end() < write.start())
                return Optional.of(call + " saw a value that was not yet written");
            runs.merge(
                    call.value(),
                    new Run(call.value(), call.end(), call.start()),
                    (one, other) -> new Run(
                            one.value(),
                            Math.min(one.firstEnd(), other.firstEnd()),
                            Math.max(one.lastStart(), other.lastStart())));
        }

        TreeMap<Long, Run> gaps = new TreeMap<>();
        for (Run run : runs.values().stream()
                .filter(Run::spansGap)
                .sorted(Comparator.comparingLong(Run::firstEnd))
                .toList()) {
            if (!gaps.isEmpty() && run.firstEnd() < gaps.lastEntry().getValue().lastStart())
                return conflict(gaps.lastEntry().getValue(), run);
            gaps.put(run.firstEnd(), run);
        }
        for (Run run : runs.values()) {
            Map.Entry<Long, Run> around = gaps.lowerEntry(run.lastStart());
            if (!run.spansGap()
                    && around != null
                    && run.firstEnd() < around.getValue().lastStart()) return conflict(around.getValue(), run);
        }
        return Optional.empty();
    }

    private static Optional<String> conflict(Run one, Run other) {
        return Optional.of("neither can come before the other: " + one + " and " + other);
    }
}
