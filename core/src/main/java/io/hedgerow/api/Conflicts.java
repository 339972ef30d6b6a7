package io.hedgerow.api;

import java.util.OptionalLong;

/**
 * Which other commands a command must keep its order with, for groups that {@linkplain
 * GroupOptions#withOutOfOrderCommit commit out of order}. Two commands commute if applying them in either order gives the
 * same state and the same two replies.
 */
public final class Conflicts {
    /** The command may commute with no other. */
    public static final Conflicts ALL = new Conflicts(OptionalLong.empty());

    /** The command commutes with every one that does not declare {@link #ALL}. */
    public static final Conflicts NONE = new Conflicts(OptionalLong.empty());

    private final OptionalLong key;

    private Conflicts(OptionalLong key) {
        this.key = key;
    }

    /**
     * The command commutes with every one that declares {@link #NONE} or another key. A hash will do: a collision only
     * makes a command wait its turn.
     */
    public static Conflicts onKey(long key) {
        return new Conflicts(OptionalLong.of(key));
    }

    /** Empty for {@link #ALL} and {@link #NONE}. */
    public OptionalLong key() {
        return key;
    }
}
