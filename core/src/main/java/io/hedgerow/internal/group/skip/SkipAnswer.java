package io.hedgerow.internal.group.skip;

import java.util.List;

/** What a replica says of a command that an operator wants to skip. */
enum SkipAnswer {
    /** It has halted at the command, and has never applied it. */
    FAILED,
    /** It has not got that far, and nobody waits there for the reply. */
    NOT_REACHED,
    APPLIED,
    /** It cannot tell what became of the command there before it restarted. */
    UNSURE,
    /** It is on its way to the command. */
    WORKING,
    /** It has halted before the command, or at no known position. */
    HALTED_ELSEWHERE,
    /** As {@link #NOT_REACHED}, and the witness has granted its epoch to a half that it is not in. */
    SHUT_OUT;

    /** The order that numbers them on the wire. */
    static final List<SkipAnswer> ALL = List.of(values());
}
