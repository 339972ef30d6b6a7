package io.hedgerow.server;

import io.hedgerow.api.Placement;
import io.hedgerow.api.Placement.State;
import io.hedgerow.server.http.Exchange;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One page of the groups that are placed or have a home, the worst off first. There may be far too many to send them
 * all each second.
 *
 * @param states how many of all such groups are in each state
 * @param found how many match the search
 * @param before how many of those are on earlier pages
 */
public record GroupTable(Map<State, Integer> states, int found, int before, List<Placement> rows) {
    private static final int PAGE_ROWS = 10;

    /**
     * Which page is wanted.
     *
     * @param text part of a group's name, or the whole name of a member, a home or a state
     */
    public record Search(String text, int skip) {
        /** Reads the parameters {@code groups} and {@code skip}. */
        public static Search in(Exchange request) {
            String skip = String.join(",", request.parameters("skip"));
            if (!skip.matches("\\d{0,9}")) throw new IllegalArgumentException("skip must be a number of groups");
            return new Search(
                    String.join(",", request.parameters("groups")).strip(),
                    skip.isEmpty() ? 0 : Integer.parseInt(skip));
        }

        private boolean matches(Placement group) {
            return text.isEmpty()
                    || group.group().toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT))
                    || text.toUpperCase(Locale.ROOT)
                            .replace(' ', '_')
                            .startsWith(group.state().name())
                    || group.home().equals(text)
                    || Stream.of(group.voters(), group.learners(), group.leaving())
                            .anyMatch(members -> members.contains(text));
        }
    }

    public static GroupTable of(List<Placement> all, Search search) {
        List<Placement> placed = all.stream()
                .filter(group -> group.replicas() > 0 || !group.home().isEmpty())
                .toList();
        Map<State, Integer> states = new EnumMap<>(State.class);
        for (Placement group : placed) states.merge(group.state(), 1, Integer::sum);
        List<Placement> found = placed.stream()
                .filter(search::matches)
                .sorted(Comparator.comparing(Placement::state).reversed())
                .toList();
        // The list shrinks under a reader who watches a repair.
        int before = search.skip < found.size() ? search.skip : 0;
        return new GroupTable(
                states, found.size(), before, found.subList(before, Math.min(found.size(), before + PAGE_ROWS)));
    }
}
