package io.hedgerow.jackson;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What reflection, and a look at a new instance, tell of an application's class that is not a record. Immutable. */
final class PlainClass {
    private static final ClassValue<PlainClass> KNOWN = new ClassValue<>() {
        @Override
        protected PlainClass computeValue(Class<?> type) {
            return new PlainClass(type);
        }
    };
    private static final Pattern CONSTANT_CONTAINER = Pattern.compile(
            "java\\.util\\.(ImmutableCollections\\$.*|Collections\\$(Empty|Singleton).*|Arrays\\$ArrayList)");

    private final Class<?> type;
    private final List<Field> fields = new ArrayList<>();
    private final @Nullable Constructor<?> constructor;
    private final Set<Field> refilled = new HashSet<>();
    private final Set<Field> custom = new HashSet<>();
    private final Map<Field, String> flaws = new HashMap<>();

    private PlainClass(Class<?> type) {
        this.type = type;
        for (Class<?> owner = type; !isOfJdk(owner); owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (isState(field)) fields.add(field);
            }
        }
        constructor = Stream.of(type.getDeclaredConstructors())
                .filter(each -> each.getParameterCount() == 0)
                .findAny()
                .orElse(null);
        if (constructor == null) return;
        try {
            constructor.setAccessible(true);
            Object one = constructor.newInstance();
            Object another = constructor.newInstance();
            for (Field field : fields) {
                field.setAccessible(true);
                Object value = field.get(one);
                if (value instanceof Collection || value instanceof Map) inspect(field, value, field.get(another));
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(
                    "cannot make a " + type.getName() + ": " + Objects.requireNonNullElse(e.getCause(), e), e);
        }
    }

    static PlainClass of(Class<?> type) {
        return KNOWN.get(type);
    }

    static boolean isPlain(Class<?> type) {
        return !isOfJdk(type)
                && !type.isRecord()
                && !type.isArray()
                && !Enum.class.isAssignableFrom(type)
                && !Modifier.isAbstract(type.getModifiers());
    }

    static boolean isOfJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getName().startsWith("java.");
    }

    /** With its constructor that has no parameters, or else with none, as Java's own serialization does. */
    Constructor<?> maker() {
        if (constructor != null) return constructor;
        try {
            // Named by reflection, since the compiler warns of the module jdk.unsupported.
            Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
            return (Constructor<?>) factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                    .invoke(
                            factory.getMethod("getReflectionFactory").invoke(null),
                            type,
                            Object.class.getConstructor());
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(type.getName() + " needs a constructor without parameters", e);
        }
    }

    /** Whether it matters that two references are to the same instance. */
    boolean isMutable() {
        return fields.stream()
                .anyMatch(field -> !Modifier.isFinal(field.getModifiers())
                        || field.getType().isArray()
                        || Collection.class.isAssignableFrom(field.getType())
                        || Map.class.isAssignableFrom(field.getType())
                        || field.getType().getPackageName().equals("java.util.concurrent.atomic"));
    }

    /** Whether the field always holds the container that the constructor made, so that a restore can fill that one. */
    boolean isRefilled(Member field) {
        return refilled.contains(field);
    }

    boolean isCustom(Member field) {
        return custom.contains(field);
    }

    /** Why the field's initial value would not be restored as it is. */
    Optional<String> flawOf(Member field) {
        return Optional.ofNullable(flaws.get(field));
    }

    /** Why some of an instance would be lost. */
    Optional<String> flaw() {
        if (type.getEnclosingClass() != null && !Modifier.isStatic(type.getModifiers())) {
            return Optional.of("is an inner class; make it static");
        }
        Class<?> base = type;
        while (!isOfJdk(base)) base = base.getSuperclass();
        if (base != Object.class) return Optional.of("extends " + base.getName() + ", whose fields cannot be stored");
        Set<String> names = new HashSet<>();
        for (Field field : fields) {
            if (!names.add(field.getName())) return Optional.of("has two fields named " + field.getName());
            if (constructor == null && Modifier.isTransient(field.getModifiers())) {
                return Optional.of(
                        "needs a constructor without parameters to set the transient field " + field.getName());
            }
        }
        return Optional.empty();
    }

    @SuppressWarnings("ReferenceEquality") // a container that instances share must not be emptied
    private void inspect(Field field, Object container, Object ofAnother) {
        Class<?> kind = container.getClass();
        if (CONSTANT_CONTAINER.matcher(kind.getName()).matches()) return;
        Order order = Order.of(container);
        if (order == Order.UNORDERED) {
            flaws.put(
                    field,
                    "is a hash table, whose order a restore cannot keep; use a LinkedHashMap, a LinkedHashSet,"
                            + " a TreeMap or a TreeSet");
        } else if (isOfJdk(kind) && kind.getEnclosingClass() != null) {
            flaws.put(field, "is a view or a wrapper, which would be restored as a copy; store the collection itself");
        } else if (container instanceof IdentityHashMap || container instanceof WeakHashMap) {
            flaws.put(field, "depends on the identity of its keys, which a restore cannot keep");
        } else if (isSetOnlyByTheConstructor(field) && container != ofAnother && !addsFields(kind)) {
            refilled.add(field);
            if (order == Order.CUSTOM) custom.add(field);
        } else if (order == Order.CUSTOM) {
            flaws.put(field, ContainerWriter.CUSTOM_ADVICE);
        }
    }

    private boolean isSetOnlyByTheConstructor(Field field) {
        return Modifier.isFinal(field.getModifiers())
                && field.getDeclaringClass() == type
                && Stream.of(type.getDeclaredConstructors())
                                .filter(each -> !each.isSynthetic())
                                .count()
                        == 1;
    }

    private static boolean addsFields(Class<?> container) {
        return !isOfJdk(container)
                && (Stream.of(container.getDeclaredFields()).anyMatch(PlainClass::isState)
                        || addsFields(container.getSuperclass()));
    }

    private static boolean isState(Field field) {
        return !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic();
    }
}
