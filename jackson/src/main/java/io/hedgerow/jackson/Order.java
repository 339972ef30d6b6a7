package io.hedgerow.jackson;

import com.fasterxml.jackson.databind.JavaType;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Spliterator;
import java.util.WeakHashMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** How a collection or map arranges what it is given. Its name is stored with the contents, in place of a class. */
enum Order {
    /** A list, or a queue without priorities. */
    LISTED,
    /** A set or map in the order of insertion. */
    INSERTED,
    /** A {@link LinkedHashMap} in the order of access. */
    ACCESSED,
    /** A hash table, whose order differs between JVMs and with its past. */
    UNORDERED,
    SORTED,
    REVERSED,
    HEAP,
    REVERSED_HEAP,
    /** It has a comparator, a bound or code of its own, which only its owner's constructor can supply. */
    CUSTOM;

    static Order of(Object container) {
        if (container instanceof Containers.Unordered) return UNORDERED;
        if (!PlainClass.isOfJdk(container.getClass())
                || container instanceof BlockingQueue
                || container instanceof IdentityHashMap
                || container instanceof WeakHashMap) {
            return CUSTOM;
        }
        if (container instanceof List) return LISTED;
        if (container instanceof EnumSet || container instanceof EnumMap) return SORTED;
        if (container instanceof PriorityQueue<?> heap) return by(heap.comparator(), HEAP, REVERSED_HEAP);
        if (container instanceof SortedMap<?, ?> map) return by(map.comparator(), SORTED, REVERSED);
        if (container instanceof SortedSet<?> set) return by(set.comparator(), SORTED, REVERSED);
        if (container instanceof LinkedHashMap<?, ?> map) return followsAccess(map) ? ACCESSED : INSERTED;
        // A spliterator tells the order even through a wrapper or a view.
        Collection<?> members = container instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) container;
        Spliterator<?> traits = members.spliterator();
        if (traits.hasCharacteristics(Spliterator.SORTED)) return by(traits.getComparator(), SORTED, REVERSED);
        if (members instanceof Set) return traits.hasCharacteristics(Spliterator.ORDERED) ? INSERTED : UNORDERED;
        // The values of a part of a TreeMap claim no order either, though they have one.
        Class<?> source = traits.getClass().getEnclosingClass();
        return source == HashMap.class || source == ConcurrentHashMap.class ? UNORDERED : LISTED;
    }

    /** The order that goes without saying. */
    static Order usualFor(JavaType declared) {
        return declared.isMapLikeType() || declared.isTypeOrSubTypeOf(Set.class) ? INSERTED : LISTED;
    }

    private static Order by(@Nullable Comparator<?> comparator, Order natural, Order reversed) {
        if (comparator == null || comparator.equals(Comparator.naturalOrder())) return natural;
        return comparator.equals(Comparator.reverseOrder()) ? reversed : CUSTOM;
    }

    /** The map has no method that tells, but its clone behaves as it does. */
    @SuppressWarnings({"unchecked", "NonApiType"})
    private static boolean followsAccess(LinkedHashMap<?, ?> map) {
        Map<Object, Object> probe = (Map<Object, Object>) map.clone();
        probe.clear();
        for (int key : new int[] {1, 2, 1}) probe.put(key, key);
        return probe.keySet().iterator().next().equals(2);
    }
}
