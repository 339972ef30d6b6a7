package io.hedgerow.cli.remote;

import io.hedgerow.api.Member;
import java.util.List;
import java.util.Locale;

/** A member as it is printed. Ids are in hexadecimal, since JSON's numbers cannot hold them. */
record MemberRow(
        String id,
        String name,
        String address,
        String role,
        String zone,
        boolean started,
        boolean reachable,
        double roundTripMs) {
    static MemberRow of(Member member) {
        return new MemberRow(
                Long.toHexString(member.id()),
                member.name(),
                member.address(),
                member.role().name().toLowerCase(Locale.ROOT),
                member.zone(),
                member.started(),
                member.reachable(),
                member.roundTrip().toNanos() / 1e6);
    }

    static List<String> table(List<MemberRow> members) {
        boolean zoned = members.stream().anyMatch(member -> !member.zone.isEmpty());
        return Printer.table(
                "MEMBER ROLE PEER-ADDRESS LINK" + (zoned ? " ZONE" : ""),
                members.stream().map(member -> member.cells().subList(0, zoned ? 5 : 4)));
    }

    private List<?> cells() {
        String link = reachable ? String.format(Locale.ROOT, "%.2f ms", roundTripMs) : "unreachable";
        // Until it starts, a member that was added without a name goes by its id.
        return List.of(name.isEmpty() ? id : name, role, address, started ? link : "not started", zone);
    }
}
