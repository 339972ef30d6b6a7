package io.hedgerow.planner;

/** The protocols that the planner compares. */
public enum Design {
    QUEPAXA("quepaxa"),
    MULTI_PAXOS("multi-paxos"),
    RAFT("raft"),
    MENCIUS("mencius"),
    EPAXOS("epaxos");

    private final String label;

    Design(String label) {
        this.label = label;
    }

    /** False where every replica leads the commands of its own clients. */
    public boolean hasOneLeader() {
        return this != MENCIUS && this != EPAXOS;
    }

    /** True of a protocol that Hedgerow cannot run. */
    public boolean modelledOnly() {
        return this == EPAXOS;
    }

    @Override
    public String toString() {
        return label;
    }
}
