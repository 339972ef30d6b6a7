package io.hedgerow.internal.group.base;

import io.hedgerow.api.DamagedStateException;
import io.hedgerow.spi.DiskFullException;
import org.jspecify.annotations.Nullable;

/** Something that has gone wrong with the files of a group's state machines, so that the replica must start over. */
public record DiskTrouble(Kind kind, String what) {
    private static final int MAX_CAUSES = 16;

    /** What is known of it. */
    public enum Kind {
        /** A write found no room. */
        NO_ROOM,
        /** A new file could not be synced. It may be lost though it reads well, so no checkpoint may hold it. */
        UNSAVED,
        /** A file of the checkpoint does not match its hash. */
        MISMATCH,
        /** A machine has found damage by checks of its own. */
        REPORTED
    }

    /** The trouble that a machine's failure stands for, or null if it has nothing to do with the disk. */
    public static @Nullable DiskTrouble behind(Throwable failure) {
        Throwable each = failure;
        for (int depth = 0; each != null && depth < MAX_CAUSES; depth++, each = each.getCause()) {
            if (each instanceof DiskFullException)
                return new DiskTrouble(Kind.NO_ROOM, String.valueOf(each.getMessage()));
            if (each instanceof DamagedStateException)
                return new DiskTrouble(Kind.REPORTED, String.valueOf(each.getMessage()));
        }
        return null;
    }
}
