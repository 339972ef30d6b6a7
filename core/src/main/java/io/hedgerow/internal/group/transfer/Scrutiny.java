package io.hedgerow.internal.group.transfer;

/** How far a replica trusts its checkpoint when it loads it. */
public enum Scrutiny {
    /** It looks at the files' names and lengths, which costs nothing. */
    LENGTHS,
    /** It reads every file. */
    HASHES,
    /** It does not use it. A file that was damaged before it was first hashed matches its hash. */
    DISTRUST
}
