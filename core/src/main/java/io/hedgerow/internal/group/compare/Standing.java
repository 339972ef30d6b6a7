package io.hedgerow.internal.group.compare;

import java.util.List;

/** What a replica knows of its own state, from comparing it with the others'. */
enum Standing {
    /** It differs from no voter, or a majority agrees with it wherever it does. */
    SOUND,
    /** It differs from a voter, and no majority has agreed with either. */
    IN_DOUBT,
    /** It differs from a voter that a majority agrees with, or from the state that an operator chose. */
    OUTVOTED;

    /** The order that numbers them on the wire. */
    static final List<Standing> ALL = List.of(values());
}
