package io.hedgerow.internal.storage;

import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** What the log says of one group, as recovery reads it from the oldest record to the newest. */
final class FoundRecords {
    final EntryIndex index = new EntryIndex();
    final NavigableMap<Long, Long> voteRecords = new TreeMap<>();
    final Map<Long, Long> instanceRecords = new TreeMap<>();

    /** The instances whose last record is damaged. Their epoch is unknown, so a later epoch does not void them. */
    final Set<Long> lostInstances = new TreeSet<>();

    final GrantLog.Found grant = new GrantLog.Found();
    long epoch;
    long headerRecord;
    long floor;
    long floorRecord;
    long reach;
    long lostVotesUpTo;
    boolean headerLost;
    String damage = "";

    /** A vote in a later epoch makes all earlier ones void. */
    void enter(long next) {
        if (next <= epoch) return;
        epoch = next;
        voteRecords.clear();
        instanceRecords.clear();
        headerRecord = 0;
    }

    void forgetInstance(long key) {
        instanceRecords.remove(key);
        lostInstances.remove(key);
    }

    /** The prefix had reached this slot, so votes up to it are no longer needed. */
    void pass(long slot) {
        reach = Math.max(reach, slot);
        voteRecords.headMap(slot, true).clear();
    }
}
