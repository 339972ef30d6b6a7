package io.hedgerow.internal.wire;

/**
 * A format level is one number for all that members may store or send to each other. A member reads every level that it
 * knows, and writes only what the level of its cluster, or of the connection, allows.
 */
public final class Levels {
    /** What release 1.0.0 reads and writes. */
    public static final int FIRST = 1;

    public static final int SECOND = 2;

    /** The highest level that this release knows. */
    public static final int NEWEST = SECOND;

    private Levels() {}

    /** Tells a user that something must wait for the second level, and how to get there. */
    public static String lacksSecond(String feature) {
        return feature + " needs format level 2; upgrade every member, run `hedgerow raise-level`";
    }
}
