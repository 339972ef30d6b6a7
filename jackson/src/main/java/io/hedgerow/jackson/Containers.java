package io.hedgerow.jackson;

import com.fasterxml.jackson.databind.JavaType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Supplier;

/** The closed list of collections and maps that are made from input. */
final class Containers {
    /** Stands in for a hash table. It is written as one, but iterates alike on all replicas that read a command. */
    interface Unordered {}

    private static final class UnorderedSet extends LinkedHashSet<Object> implements Unordered {
        private static final long serialVersionUID = 1;
    }

    private static final class UnorderedMap extends LinkedHashMap<Object, Object> implements Unordered {
        private static final long serialVersionUID = 1;
    }

    private record Maker(Order order, Class<?> type, Supplier<Object> empty) {
        Maker(Order order, Supplier<Object> empty) {
            this(order, empty.get().getClass(), empty);
        }
    }

    @SuppressWarnings("JdkObsolete") // LinkedList is the queue that takes nulls
    private static final List<Maker> MAKERS = List.of(
            new Maker(Order.LISTED, ArrayList::new),
            new Maker(Order.LISTED, LinkedList::new),
            new Maker(Order.LISTED, ArrayDeque::new),
            new Maker(Order.INSERTED, LinkedHashSet::new),
            new Maker(Order.INSERTED, LinkedHashMap::new),
            new Maker(Order.ACCESSED, () -> new LinkedHashMap<>(16, 0.75f, true)),
            new Maker(Order.UNORDERED, UnorderedSet::new),
            new Maker(Order.UNORDERED, UnorderedMap::new),
            new Maker(Order.SORTED, TreeSet::new),
            new Maker(Order.SORTED, TreeMap::new),
            new Maker(Order.SORTED, ConcurrentSkipListSet::new),
            new Maker(Order.SORTED, ConcurrentSkipListMap::new),
            new Maker(Order.REVERSED, () -> new TreeSet<>(Collections.reverseOrder())),
            new Maker(Order.REVERSED, () -> new TreeMap<>(Collections.reverseOrder())),
            new Maker(Order.REVERSED, () -> new ConcurrentSkipListSet<>(Collections.reverseOrder())),
            new Maker(Order.REVERSED, () -> new ConcurrentSkipListMap<>(Collections.reverseOrder())),
            new Maker(Order.HEAP, PriorityQueue::new),
            new Maker(Order.REVERSED_HEAP, () -> new PriorityQueue<>(Collections.reverseOrder())));

    private Containers() {}

    /** Whether a value may be declared as this type of collection or map. */
    static boolean canMake(JavaType declared) {
        if (!declared.isTypeOrSubTypeOf(Collection.class) && !declared.isTypeOrSubTypeOf(Map.class)) return false;
        return declared.hasRawClass(EnumSet.class)
                || declared.hasRawClass(EnumMap.class)
                || MAKERS.stream().anyMatch(maker -> declared.isTypeOrSuperTypeOf(maker.type));
    }

    /** An empty one of that order; or, if a later release has declared a type that cannot have it, of that type's own. */
    @SuppressWarnings({"unchecked", "rawtypes"})
    static Object make(JavaType declared, Order order) {
        if (declared.hasRawClass(EnumSet.class))
            return EnumSet.noneOf((Class) declared.getContentType().getRawClass());
        if (declared.hasRawClass(EnumMap.class))
            return new EnumMap(declared.getKeyType().getRawClass());
        Maker fallback = null;
        for (Maker maker : MAKERS) {
            if (!declared.isTypeOrSuperTypeOf(maker.type)) continue;
            if (maker.order == order) return maker.empty.get();
            if (fallback == null) fallback = maker;
        }
        return Objects.requireNonNull(fallback).empty.get();
    }
}
