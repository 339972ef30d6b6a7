package io.hedgerow.internal.history;

import java.util.List;

/**
 * What a batch's origin adds to it from format level 2 on. It takes effect before the batch's first command.
 *
 * @param micros the time since 1970, which the group's time rises to
 * @param disputed whether that may be far behind, because it is the earlier of two clocks that disagree
 * @param versions for each state machine, a version that every member had; none if the group has agreed on those already
 */
public record Stamp(long micros, boolean disputed, List<Integer> versions) {
    /** Stands for the time of a group that has had no stamp. */
    public static final long NO_TIME = 0;
}
