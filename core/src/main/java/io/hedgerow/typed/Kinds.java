package io.hedgerow.typed;

import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The closed list of records that one typed machine knows. No other class is ever made from bytes. Immutable. */
final class Kinds {
    private static final int MAX_NAME_BYTES = 255;

    /** One class of command, query or event. {@code reply} is null for an event. */
    record Kind(
            String name, Class<?> type, int since, @Nullable Type reply) {}

    private final Class<?> state;
    private final Map<String, Kind> byName = new TreeMap<>();
    private final Map<Class<?>, Kind> byType = new HashMap<>();

    /** Finds those that are nested in the state or in one of the others, or that a sealed one of them permits. */
    Kinds(Class<?> state, List<Class<?>> others) {
        this.state = state;
        Set<Class<?>> seen = new HashSet<>();
        search(state, seen);
        for (Class<?> other : others) search(other, seen);
        if (byType.keySet().stream().noneMatch(Command.class::isAssignableFrom)) {
            throw new IllegalArgumentException(
                    state.getSimpleName() + " has no commands; nest their records in it, or list them after the codec");
        }
    }

    Kind of(Object value) {
        Kind kind = byType.get(value.getClass());
        if (kind != null) return kind;
        throw new IllegalArgumentException(value.getClass().getName() + " is not one of " + byName.keySet()
                + "; make it a record that is nested in " + state.getSimpleName() + ", or list it in MachineType.of");
    }

    @Nullable
    Kind named(String name) {
        return byName.get(name);
    }

    int highestVersion() {
        return byName.values().stream().mapToInt(Kind::since).max().orElse(1);
    }

    private void search(Class<?> type, Set<Class<?>> seen) {
        if (!seen.add(type)) return;
        long roles = Stream.of(Command.class, Query.class, Event.class)
                .filter(role -> role.isAssignableFrom(type))
                .count();
        if (roles > 0 && !Modifier.isAbstract(type.getModifiers())) {
            if (roles > 1) throw refusal(type, "must be only one of a command, a query and an event");
            add(type);
        }
        for (Class<?> nested : type.getDeclaredClasses()) search(nested, seen);
        if (!type.isSealed()) return;
        for (Class<?> permitted : type.getPermittedSubclasses()) search(permitted, seen);
    }

    private void add(Class<?> type) {
        if (!type.isRecord()) throw refusal(type, "must be a record");
        if (type.getTypeParameters().length > 0) throw refusal(type, "cannot have type parameters");
        StoredAs storedAs = type.getAnnotation(StoredAs.class);
        String name = storedAs == null ? type.getSimpleName() : storedAs.value();
        if (name.getBytes(StandardCharsets.UTF_8).length > MAX_NAME_BYTES) {
            throw refusal(type, "has a name of more than " + MAX_NAME_BYTES + " bytes");
        }
        Since since = type.getAnnotation(Since.class);
        if (since != null && since.value() < 1) throw refusal(type, "names a version below 1");
        Kind kind = new Kind(name, type, since == null ? 1 : since.value(), replyOf(type));
        Kind namesake = byName.put(name, kind);
        if (namesake != null) {
            throw refusal(type, "has the same name as " + namesake.type.getName() + "; give one of them @StoredAs");
        }
        byType.put(type, kind);
    }

    private @Nullable Type replyOf(Class<?> type) {
        try {
            if (Command.class.isAssignableFrom(type))
                return type.getMethod("apply", state, Context.class).getGenericReturnType();
            if (Query.class.isAssignableFrom(type))
                return type.getMethod("ask", state).getGenericReturnType();
            return null;
        } catch (NoSuchMethodException e) {
            throw refusal(type, "is for another state than " + state.getSimpleName());
        }
    }

    private static IllegalArgumentException refusal(Class<?> type, String why) {
        return new IllegalArgumentException(type.getName() + " " + why);
    }
}
