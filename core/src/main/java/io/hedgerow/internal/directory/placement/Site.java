package io.hedgerow.internal.directory.placement;

/**
 * A member that holds replicas of placed groups, or could.
 *
 * @param member its storage id
 * @param zone members without one count as one zone, since nothing says that they fail apart
 * @param leaving whether it has been removed or replaced, and must give up its replicas
 */
public record Site(long member, String zone, boolean leaving, Presence presence) {
    /** Whether a member is heard. */
    public enum Presence {
        UP,
        /** Silent, but it may only be restarting. */
        AWAY,
        /** Silent for so long that its replicas are to be rebuilt. */
        LOST
    }

    public boolean isUp() {
        return presence == Presence.UP;
    }

    Site with(Presence other) {
        return new Site(member, zone, leaving, other);
    }

    boolean takesReplicas() {
        return isUp() && !leaving;
    }
}
