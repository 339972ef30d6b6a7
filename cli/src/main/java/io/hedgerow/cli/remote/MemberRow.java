package io.hedgerow.cli.remote;

import io.hedgerow.api.Member;
import java.util.List;
import java.util.Locale;

/** A member as it is printed. Ids are in hexadecimal, since JSON's numbers cannot hold them. */
record MemberRow(
        String id, String name, String address, String role, boolean started, boolean reachable, double roundTripMs) {
    static MemberRow of(Member member) {
        return new MemberRow(
                Long.toHexString(member.id()),
                member.name(),
                member.address(),
                member.role().name().toLowerCase(Locale.ROOT),
                member.started(),
                member.reachable(),
                member.roundTrip().toNanos() / 1e6);
    }

    static List<String> table(List<MemberRow> members) {
        return Printer.table("MEMBER ROLE PEER-ADDRESS LINK", members.stream().map(MemberRow::cells));
    }

    private List<?> cells() {
        String link = reachable ? String.format(Locale.ROOT, "%.2f ms", roundTripMs) : "unreachable";
        // Until it starts, a member that was added without a name goes by its id.
        return List.of(name.isEmpty() ? id : name, role, address, started ? link : "not started");
    }
}
