package io.hedgerow.jackson;

import static io.hedgerow.jackson.Trips.json;
import static io.hedgerow.jackson.Trips.read;
import static io.hedgerow.jackson.Trips.restored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.time.DayOfWeek;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CollectionsTest {
    private record Job(String name, int priority) {}

    private record Numbers(Collection<Integer> values) {}

    private record Table(Map<Integer, String> values) {}

    private record Declared(
            Set<String> set,
            Map<String, Integer> map,
            Queue<String> queue,
            Deque<String> deque,
            Map<Job, Set<String>> byJob,
            EnumSet<DayOfWeek> days,
            EnumMap<DayOfWeek, Long> byDay) {}

    private record Hashed(Set<DayOfWeek> days, Map<String, Integer> counts) {}

    private static final class Scheduler {
        final List<String> log = new ArrayList<>(List.of("begun"));
        final List<String> constant = List.of("fixed");
        Set<String> replaced = new LinkedHashSet<>(List.of("initial"));
        final Map<String, Integer> ranks = new LinkedHashMap<>();
        final Set<String> byRank = new TreeSet<>(Comparator.comparing(ranks::get));
        final PriorityQueue<Job> jobs = new PriorityQueue<>(Comparator.comparingInt(Job::priority));
        final Map<String, Integer> latest = new LinkedHashMap<>(4, 1, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<String, Integer> eldest) {
                return size() > 2;
            }
        };
    }

    static List<Collection<Integer>> collections() {
        return List.of(
                new ArrayList<>(),
                new ArrayDeque<>(),
                new LinkedHashSet<>(),
                new TreeSet<>(),
                new TreeSet<>(Comparator.<Integer>reverseOrder()),
                new PriorityQueue<>(),
                new PriorityQueue<>(Comparator.<Integer>reverseOrder()),
                Collections.synchronizedSet(new TreeSet<>()));
    }

    static List<Map<Integer, String>> maps() {
        return List.of(
                new LinkedHashMap<>(),
                new LinkedHashMap<>(4, 1, true),
                new TreeMap<>(),
                new TreeMap<>(Comparator.<Integer>reverseOrder()));
    }

    @ParameterizedTest
    @MethodSource("collections")
    void aCollectionGoesOnAsTheOriginalDoes(Collection<Integer> original) throws IOException {
        original.addAll(List.of(50, 3, 90, 17));
        Collection<Integer> copy = restored(new Numbers(original)).values;

        for (Collection<Integer> each : List.of(original, copy)) each.addAll(List.of(20, 3, 1, 99));

        assertThat(List.copyOf(copy)).isEqualTo(List.copyOf(original));
    }

    @ParameterizedTest
    @MethodSource("maps")
    void aMapGoesOnAsTheOriginalDoes(Map<Integer, String> original) throws IOException {
        for (int key : List.of(50, 3, 90)) original.put(key, "first");
        Map<Integer, String> copy = restored(new Table(original)).values;

        for (int key : List.of(20, 50)) List.of(original, copy).forEach(each -> each.put(key, "second"));

        assertThat(List.copyOf(copy.entrySet())).isEqualTo(List.copyOf(original.entrySet()));
    }

    @Test
    void interfacesKeepTheirOrderAndKeysMayBeRecordsOrNull() throws IOException {
        List<String> order = Arrays.asList("z", null, "a", "m");
        Map<String, Integer> map = new LinkedHashMap<>();
        order.forEach(key -> map.put(key, null));
        Declared declared = new Declared(
                new LinkedHashSet<>(order),
                map,
                new LinkedList<>(order),
                new LinkedList<>(order),
                Map.of(new Job("j", 1), new TreeSet<>(Set.of("b"))),
                EnumSet.of(DayOfWeek.FRIDAY),
                new EnumMap<>(Map.of(DayOfWeek.MONDAY, 1L)));

        Declared copy = restored(declared);

        assertThat(copy).isEqualTo(declared);
        assertThat(copy.set).containsExactlyElementsOf(order);
        assertThat(copy.map.keySet()).containsExactlyElementsOf(order);
        assertThat(copy.byJob.get(new Job("j", 1))).isInstanceOf(TreeSet.class);
    }

    @Test
    void whatTheConstructorMakesIsRefilled() throws IOException {
        Scheduler original = new Scheduler();
        original.log.add("more");
        original.replaced = new TreeSet<>(Set.of("other"));
        original.ranks.put("a", 2);
        original.ranks.put("b", 1);
        original.byRank.addAll(List.of("a", "b"));
        for (int i = 0; i < 30; i++) original.jobs.add(new Job("job" + i, i * 7 % 3));
        original.jobs.remove();
        original.latest.put("x", 1);
        original.latest.put("y", 2);

        Scheduler copy = restored(original);
        copy.latest.get("x");
        copy.latest.put("z", 3);

        assertThat(copy.log).containsExactly("begun", "more");
        assertThat(copy.constant).containsExactly("fixed");
        assertThat(copy.replaced).isInstanceOf(TreeSet.class).containsExactly("other");
        assertThat(copy.byRank).containsExactly("b", "a");
        assertThat(copy.latest.keySet()).containsExactly("x", "z");
        assertThat(copy.jobs).hasSize(29);
        while (!original.jobs.isEmpty()) assertThat(copy.jobs.poll()).isEqualTo(original.jobs.poll());
    }

    @Test
    void aViewKeepsItsOrder() throws IOException {
        NavigableMap<Integer, Integer> map = new TreeMap<>(Map.of(1, 30, 2, 4, 3, 100, 4, 0));
        Map<Integer, Integer> linked = new LinkedHashMap<>(map.descendingMap());
        for (Collection<Integer> view : List.of(
                map.values(),
                map.headMap(4).values(),
                map.descendingKeySet(),
                Collections.unmodifiableMap(map.descendingMap()).keySet(),
                linked.values(),
                linked.keySet())) {
            assertThat(List.copyOf(restored(new Numbers(view)).values)).isEqualTo(List.copyOf(view));
        }
    }

    @Test
    void hashTablesGiveTheSameBytesInEveryJvm() throws IOException {
        Set<DayOfWeek> days = Set.of(DayOfWeek.MONDAY, DayOfWeek.FRIDAY, DayOfWeek.SUNDAY);
        Map<String, Integer> counts = Map.of("q", 1, "b", 2);
        String expected = """
                {"days":{"UNORDERED":["MONDAY","FRIDAY","SUNDAY"]},"counts":["UNORDERED",["b",2],["q",1]]}""";

        assertThat(json(new Hashed(days, counts))).isEqualTo(expected);
        assertThat(json(new Hashed(new HashSet<>(days), new HashMap<>(counts)))).isEqualTo(expected);
        assertThat(restored(new Hashed(days, counts)).days)
                .containsExactly(DayOfWeek.MONDAY, DayOfWeek.FRIDAY, DayOfWeek.SUNDAY);
        assertThat(restored(new Numbers(new HashMap<>(Map.of("a", 1, "b", 1)).values())).values)
                .containsExactly(1, 1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"SORTED\":[1,1]}",
                "{\"SORTED\":[null]}",
                "{\"CUSTOM\":[]}",
                "{\"java.util.Vector\":[]}",
                "{}",
                "3",
                "[1.5]"
            })
    void aCollectionThatCannotBeMadeIsAnIoException(String json) {
        assertThatIOException().isThrownBy(() -> read(Numbers.class, "{\"values\":" + json + "}"));
    }
}
