package io.hedgerow.internal.consensus;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows every field of a value, for the files in {@code released-messages}. */
final class Rendering {
    private Rendering() {}

    static String render(Object value) {
        if (value instanceof byte[] bytes) return "0x" + HexFormat.of().formatHex(bytes);
        if (value instanceof long[] numbers) return Arrays.toString(numbers);
        if (value instanceof char[] buckets)
            return new String(buckets).chars().boxed().toList().toString();
        if (value instanceof Collection<?> items)
            return items.stream().map(Rendering::render).toList().toString();
        if (value instanceof Map<?, ?> map) return new TreeMap<>(map).toString();
        if (value == null
                || value instanceof Enum
                || !value.getClass().getName().startsWith("io.hedgerow.")) return String.valueOf(value);
        return Stream.of(value.getClass().getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                .map(field -> field.getName() + "=" + render(read(field, value)))
                .collect(Collectors.joining(", ", value.getClass().getSimpleName() + "(", ")"));
    }

    private static Object read(Field field, Object owner) {
        try {
            field.setAccessible(true);
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }
}
