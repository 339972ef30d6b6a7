package io.hedgerow.api;

import java.util.Arrays;

/** The consensus protocols that can order a group's commands. All give the same guarantees. */
public enum Protocol {
    // Data directories and messages name a protocol by its place in this list, so a new one must go at the end.
    QUEPAXA("quepaxa"),
    MULTI_PAXOS("multi-paxos"),
    RAFT("raft"),
    MENCIUS("mencius"),
    RABIA("rabia"),
    EPAXOS("epaxos");

    private final String label;

    Protocol(String label) {
        this.label = label;
    }

    /** The protocol that {@link #toString} spells this way, in any letter case. */
    public static Protocol named(String label) {
        for (Protocol protocol : values()) {
            if (protocol.label.equalsIgnoreCase(label)) return protocol;
        }
        throw new IllegalArgumentException("unknown protocol '" + label + "': use one of " + Arrays.toString(values()));
    }

    @Override
    public String toString() {
        return label;
    }
}
