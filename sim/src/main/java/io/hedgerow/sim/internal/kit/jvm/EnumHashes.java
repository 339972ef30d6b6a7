package io.hedgerow.sim.internal.kit.jvm;

import java.util.List;

/**
 * Chooses the identity hashes of enum constants, so that a hash table holds them in a known order. Random hashes would
 * leave two constants in the same order every second time. It needs HotSpot's {@code -XX:hashCode=3}, under which each
 * object that is hashed gets the next number.
 */
final class EnumHashes {
    /** The order holds in tables of up to this many buckets. */
    private static final int BUCKETS = 64;

    private EnumHashes() {}

    /** Orders the constants of each enum among these classes by their ordinals, or the other way. */
    static void arrange(List<String> classNames, boolean descending) {
        for (String name : classNames) {
            Object[] constants = constantsOf(name);
            for (int ordinal = 0; ordinal < constants.length; ordinal++) {
                int bucket = (descending ? ~ordinal : ordinal) & (BUCKETS - 1);
                skipHashesUntil(bucket);
                System.identityHashCode(constants[ordinal]); // the first call assigns it
            }
        }
    }

    private static Object[] constantsOf(String name) {
        try {
            Object[] constants = Class.forName(name, false, ClassLoader.getSystemClassLoader())
                    .getEnumConstants();
            return constants == null ? new Object[0] : constants;
        } catch (ClassNotFoundException | LinkageError generatedOrOptional) {
            return new Object[0];
        }
    }

    /** It gives up on a JVM that does not count, whose hashes are then merely random. */
    private static void skipHashesUntil(int bucket) {
        for (int tries = 0; tries < 4 * BUCKETS; tries++) {
            int next = System.identityHashCode(new Object()) + 1;
            if (((next ^ (next >>> 16)) & (BUCKETS - 1)) == bucket) return; // as HashMap spreads a hash
        }
    }
}
