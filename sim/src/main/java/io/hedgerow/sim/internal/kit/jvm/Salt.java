package io.hedgerow.sim.internal.kit.jvm;

import java.util.Map;
import java.util.Set;

/**
 * The order in which this JVM iterates the JDK's immutable sets and maps. {@code java.util.ImmutableCollections} draws a
 * salt at start, which sets the direction and the slot to begin at, and no option can choose it. So a JVM looks at what
 * it has drawn, and is started again if that will not do.
 */
final class Salt {
    /** The bit of a signature that shows the direction. A JVM draws the opposite one every second time. */
    static final int DIRECTION = 1;

    /**
     * All bits. A map of two entries may keep its order when the direction changes, unless its first slot is mirrored too.
     * A JVM draws that once in eight times.
     */
    static final int EVERY_ORDER = 0x7F;

    private static final int SLOTS_FOR_TWO_ENTRIES = 4;

    private Salt() {}

    /** One bit for the order of a set of two, and one for each pair of slots that a map of two entries may fill. */
    static int signature() {
        int signature = Set.of(0, 1).iterator().next();
        int bit = 1;
        for (int low = 0; low < SLOTS_FOR_TWO_ENTRIES; low++) {
            for (int high = low + 1; high < SLOTS_FOR_TWO_ENTRIES; high++) {
                int first = Map.of(low, 0, high, 1).entrySet().iterator().next().getValue();
                signature |= first << bit++;
            }
        }
        return signature;
    }

    /** Whether this JVM's signature differs from another's in all of these bits. */
    static boolean opposes(int other, int bits) {
        return ((signature() ^ other) & bits) == bits;
    }
}
