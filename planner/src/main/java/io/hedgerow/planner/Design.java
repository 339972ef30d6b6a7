package io.hedgerow.planner;

/** The protocols that the planner compares. It has no model of Rabia. */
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

    /** Whether the library lets it decide on fewer voters than a majority. */
    public boolean takesCommitQuorum() {
        return hasOneLeader();
    }

    @Override
    public String toString() {
        return label;
    }
}
