package io.hedgerow.cli.remote;

import io.hedgerow.api.Placement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where one group lives, as it is printed. */
record PlacementRow(
        String group,
        int replicas,
        String home,
        String state,
        String detail,
        List<String> voters,
        List<String> learners,
        List<String> joining,
        List<String> leaving,
        List<String> absent) {
    static PlacementRow of(Placement placement) {
        return new PlacementRow(
                placement.group(),
                placement.replicas(),
                placement.home(),
                placement.state().name().toLowerCase(Locale.ROOT),
                placement.detail(),
                placement.voters(),
                placement.learners(),
                placement.joining(),
                placement.leaving(),
                placement.absent());
    }

    /** The table, a line for each group that has something to explain, and the totals. */
    static List<String> table(List<PlacementRow> groups) {
        List<String> lines = new ArrayList<>(Printer.table(
                "GROUP STATE REPLICAS HOME VOTERS JOINING LEAVING ABSENT",
                groups.stream().map(PlacementRow::cells)));
        for (PlacementRow row : groups) {
            if (!row.detail.isEmpty()) lines.add(row.group + ": " + row.detail);
        }
        Map<String, Long> totals = groups.stream()
                .collect(Collectors.groupingBy(PlacementRow::state, TreeMap::new, Collectors.counting()));
        lines.add(totals.entrySet().stream()
                .map(total -> total.getValue() + " " + total.getKey().replace("no_", "with no "))
                .collect(Collectors.joining(", ", "Groups: ", ".")));
        if (groups.stream().anyMatch(row -> !row.home.isEmpty()))
            lines.add("A group with a home stops if that zone is lost.");
        return lines;
    }

    /** Whether the group has other voters than the cluster. */
    boolean isSpecial() {
        return replicas > 0 || !home.isEmpty();
    }

    boolean hasReplicaOn(String member) {
        return Stream.of(voters, learners, joining, leaving).anyMatch(names -> names.contains(member));
    }

    private List<?> cells() {
        return List.of(
                group,
                state,
                replicas == 0 ? "all" : replicas,
                home.isEmpty() ? "-" : home,
                cell(voters),
                cell(joining),
                cell(leaving),
                cell(absent));
    }

    private static String cell(List<String> members) {
        return members.isEmpty() ? "-" : members.stream().sorted().collect(Collectors.joining(","));
    }
}
