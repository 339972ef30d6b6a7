package io.hedgerow.lab.report;

import io.hedgerow.api.Protocol;
import java.util.List;

/** The protocols as reports spell them. */
public final class ProtocolNames {
    /** A protocol's place here chooses its colour. */
    static final List<String> ALL = List.of("QuePaxa", "Multi-Paxos", "Raft", "Mencius", "Rabia", "EPaxos");

    private ProtocolNames() {}

    public static String of(Protocol protocol) {
        return ALL.stream()
                .filter(protocol.toString()::equalsIgnoreCase)
                .findFirst()
                .orElseThrow();
    }
}
