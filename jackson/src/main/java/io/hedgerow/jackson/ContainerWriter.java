package io.hedgerow.jackson;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializerProvider;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes a collection or map with its {@link Order}. The short forms are for the usual order, and keys that are text.
 *
 * <pre>
 * collection: [a, b]        or  {"SORTED": [a, b]}
 * map:        {"k": v}      or  ["SORTED", [k, v], [l, w]]
 * </pre>
 */
final class ContainerWriter extends JsonSerializer<Object> {
    static final String CUSTOM_ADVICE =
            "has a comparator, a bound or a class of its own, which cannot be stored. Make the"
                    + " elements Comparable, copy them to a plain collection, or create it in a final field of a class whose only"
                    + " constructor has no parameters";

    private final JavaType type;
    private final boolean refilled;

    /** {@code refilled} says that it will be read into the container that its owner's constructor makes. */
    ContainerWriter(JavaType type, boolean refilled) {
        this.type = type;
        this.refilled = refilled;
    }

    @Override
    public void serialize(Object container, JsonGenerator out, SerializerProvider provider) throws IOException {
        Order order = Order.of(container);
        if (order == Order.CUSTOM && !refilled) {
            throw JsonMappingException.from(out, "a " + container.getClass().getName() + " " + CUSTOM_ADVICE);
        }
        if (type.isMapLikeType()) writeMap((Map<?, ?>) container, order, out, provider);
        else writeCollection((Collection<?>) container, order, out, provider);
    }

    private void writeCollection(Collection<?> collection, Order order, JsonGenerator out, SerializerProvider provider)
            throws IOException {
        JsonSerializer<Object> elements = provider.findValueSerializer(type.getContentType(), null);
        boolean unordered = order == Order.UNORDERED;
        // The values of a hash map may repeat, so they must not come back as a set.
        Order stored = unordered && !(collection instanceof Set) ? Order.LISTED : order;
        boolean named = stored != Order.usualFor(type);
        if (named) {
            out.writeStartObject();
            out.writeFieldName(stored.name());
        }
        out.writeStartArray();
        for (Object element : unordered ? sorted(collection, each -> each, type.getContentType(), out) : collection) {
            write(element, elements, out, provider);
        }
        out.writeEndArray();
        if (named) out.writeEndObject();
    }

    private void writeMap(Map<?, ?> map, Order order, JsonGenerator out, SerializerProvider provider)
            throws IOException {
        JsonSerializer<Object> values = provider.findValueSerializer(type.getContentType(), null);
        if (order == Order.INSERTED
                && type.getKeyType().hasRawClass(String.class)
                && map.keySet().stream().allMatch(ContainerWriter::canBeAName)) {
            out.writeStartObject();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                out.writeFieldName((String) entry.getKey());
                write(entry.getValue(), values, out, provider);
            }
            out.writeEndObject();
            return;
        }
        JsonSerializer<Object> keys = provider.findValueSerializer(type.getKeyType(), null);
        Collection<? extends Map.Entry<?, ?>> entries = map.entrySet();
        if (order == Order.UNORDERED) entries = sorted(entries, Map.Entry::getKey, type.getKeyType(), out);
        out.writeStartArray();
        out.writeString(order.name());
        for (Map.Entry<?, ?> entry : entries) {
            out.writeStartArray();
            write(entry.getKey(), keys, out, provider);
            write(entry.getValue(), values, out, provider);
            out.writeEndArray();
        }
        out.writeEndArray();
    }

    /** Jackson reads half of a surrogate pair in a value, but not in a name. */
    private static boolean canBeAName(@Nullable Object key) {
        return key instanceof String text && text.chars().noneMatch(each -> Character.isSurrogate((char) each));
    }

    private static void write(
            @Nullable Object value, JsonSerializer<Object> serializer, JsonGenerator out, SerializerProvider provider)
            throws IOException {
        if (value == null) out.writeNull();
        else serializer.serialize(value, out, provider);
    }

    /** By their keys, or replicas would differ over a reply as plain as {@code Set.of("a", "b")}. */
    private static <T> List<T> sorted(Collection<T> items, Function<T, Object> key, JavaType keyType, JsonGenerator out)
            throws IOException {
        if (keyType.isEnumType()) {
            // This keeps the order of a wrapped EnumSet or EnumMap, which cannot be told from a hash table.
            Comparator<Enum<?>> declared = Comparator.nullsFirst(Comparator.comparingInt(Enum::ordinal));
            return items.stream()
                    .sorted(Comparator.comparing(item -> (Enum<?>) key.apply(item), declared))
                    .toList();
        }
        record Keyed<I>(String json, I item) {}
        ObjectWriter writer = ((ObjectMapper) out.getCodec()).writerFor(keyType);
        List<Keyed<T>> keyed = new ArrayList<>(items.size());
        for (T item : items) keyed.add(new Keyed<>(writer.writeValueAsString(key.apply(item)), item));
        keyed.sort(Comparator.comparing(Keyed::json));
        return keyed.stream().map(Keyed::item).toList();
    }
}
