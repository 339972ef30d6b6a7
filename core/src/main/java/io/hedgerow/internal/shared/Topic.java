package io.hedgerow.internal.shared;

import java.util.List;

/** What a message between two nodes is about, when it is for no replica. Its place here is its number on the wire. */
public enum Topic {
    /** Calls that a member passes to one that has a replica, and their answers. */
    RELAY,
    /** The list of members for the witness, or the witness's word that it has a new address. */
    WITNESS;

    public static final List<Topic> ALL = List.of(values());
}
