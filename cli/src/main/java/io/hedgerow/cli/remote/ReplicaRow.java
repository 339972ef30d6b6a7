package io.hedgerow.cli.remote;

import io.hedgerow.api.GroupStatus;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** One member's view of one group, as it is printed. */
record ReplicaRow(
        String group,
        String member,
        String state,
        String detail,
        String protocol,
        String leader,
        long configuration,
        List<String> voters,
        List<String> learners,
        long decidedPosition,
        long appliedPosition,
        long firstKeptPosition,
        long snapshotPosition,
        String checksum,
        Map<String, Long> lag,
        String home,
        String witness,
        boolean witnessIdle) {
    static ReplicaRow of(String member, GroupStatus status) {
        return new ReplicaRow(
                status.name(),
                member,
                status.state().name().toLowerCase(Locale.ROOT),
                status.detail(),
                status.protocol().toString(),
                status.leader(),
                status.configuration(),
                status.voters(),
                status.learners(),
                status.decidedPosition(),
                status.appliedPosition(),
                status.firstKeptPosition(),
                status.snapshotPosition(),
                HexFormat.of().toHexDigits(status.checksum()),
                status.lag(),
                status.home(),
                status.witness(),
                status.witnessIdle());
    }

    /** The table, and then a line for each replica that has something to explain. */
    static List<String> table(List<ReplicaRow> replicas) {
        List<String> lines = new ArrayList<>(Printer.table(
                "GROUP MEMBER STATE PROTOCOL LEADER DECIDED APPLIED KEPT-FROM SNAPSHOT CHECKSUM VOTERS",
                replicas.stream().map(ReplicaRow::cells)));
        for (ReplicaRow row : replicas) {
            if (!row.detail.isEmpty()) lines.add(row.group + " on " + row.member + ": " + row.detail);
        }
        replicas.stream()
                .filter(ReplicaRow::witnessIdle)
                .map(row -> "The witness " + row.witness + " is idle, since the number of voters is odd.")
                .distinct()
                .forEach(lines::add);
        return lines;
    }

    private List<?> cells() {
        return List.of(
                group,
                member,
                state,
                protocol,
                leader,
                decidedPosition,
                appliedPosition,
                firstKeptPosition,
                snapshotPosition,
                checksum,
                voters.stream().sorted().collect(Collectors.joining(",")));
    }
}
