package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.SlotState;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one process has stored for one member in one epoch, and so what the member's next process must find. */
final class StoredState {
    private final Rules rules;
    final long member;
    final WatchedProcess process;
    private final Deque<Write> unsynced = new ArrayDeque<>();
    private final NavigableMap<Long, SlotState> slots = new TreeMap<>();
    private final Map<Long, SlotState> instances = new TreeMap<>();
    private byte[] header;

    /** The slots up to here were in the prefix at a start, when what they held could not be seen. */
    private final long unseenThrough;

    /** Begins with what a process has recovered, all of which must be durable. */
    StoredState(Rules rules, WatchedProcess process, Host<?> recovered) {
        this.rules = rules;
        this.process = process;
        member = recovered.self();
        header = recovered.header();
        slots.putAll(recovered.slots());
        unseenThrough = recovered.prefix();
        recovered.instances().forEach(this::instanceSynced);
    }

    void add(Write write) {
        unsynced.add(write);
    }

    /** The last write, unless all are durable. */
    @Nullable
    Write lastUnsynced() {
        return unsynced.peekLast();
    }

    /** Marks the oldest unsynced write as durable. */
    void syncNext() {
        Write write = unsynced.remove();
        write.durable = true;
        switch (write.kind) {
            case VOTE -> {
                slots.put(write.slot, write.state);
                rules.voteSynced(member, write.slot, write.state);
            }
            case HEADER -> {
                header = write.state.state();
                rules.headerSynced(member, header);
            }
            case INSTANCE -> instanceSynced(write.slot, write.state);
            case DROP -> slots.tailMap(write.slot, true).clear();
        }
    }

    /**
     * Whether a later process has found all that was durable here. Any number of the later writes may have reached the
     * disk too, in their order, and those count as durable from now on.
     */
    boolean isRecoveredBy(Host<?> recovered) {
        while (!matches(recovered)) {
            if (unsynced.isEmpty()) return false;
            syncNext();
        }
        // This process began with its prefix beyond these slots, and lost that prefix. Their votes show only now.
        recovered.slots().headMap(unseenThrough, true).forEach((slot, state) -> {
            if (!same(state, slots.get(slot))) rules.voteSynced(member, slot, state);
        });
        return true;
    }

    private void instanceSynced(long key, SlotState state) {
        instances.put(key, state);
        ((InstanceRules) rules).instanceSynced(member, key, state);
    }

    /** The instances beyond its prefix that a later process lacks, or holds otherwise than they were synced. */
    private List<Long> differingInstances(Host<?> recovered) {
        Map<Long, SlotState> found = recovered.instances();
        return Stream.concat(instances.keySet().stream(), found.keySet().stream())
                .filter(key -> !((InstanceRules) rules).isInPrefix(key, recovered.prefix()))
                .filter(key -> !instances.containsKey(key) || !same(instances.get(key), found.get(key)))
                .distinct()
                .toList();
    }

    private boolean matches(Host<?> recovered) {
        if (!differingInstances(recovered).isEmpty()) return false;
        long after = Math.max(unseenThrough, recovered.prefix());
        NavigableMap<Long, SlotState> expected = slots.tailMap(after, false);
        NavigableMap<Long, SlotState> found = recovered.slots().tailMap(after, false);
        if (!Arrays.equals(header, recovered.header()) || !expected.keySet().equals(found.keySet())) return false;
        return expected.entrySet().stream().allMatch(slot -> same(slot.getValue(), found.get(slot.getKey())));
    }

    private static boolean same(SlotState one, @Nullable SlotState other) {
        return other != null
                && Arrays.equals(one.state(), other.state())
                && one.values().equals(other.values());
    }

    /** How a later process differs, for a report. */
    String differenceFrom(Host<?> recovered) {
        List<Long> differing = differingInstances(recovered);
        if (!differing.isEmpty()) return "it does not find what it had synced of the instances with keys " + differing;
        return "it had synced votes in slots "
                + slots.tailMap(recovered.prefix(), false).keySet() + ", and finds "
                + recovered.slots().keySet() + " beyond its prefix " + recovered.prefix()
                + (Arrays.equals(header, recovered.header()) ? "" : ", with another header");
    }
}
