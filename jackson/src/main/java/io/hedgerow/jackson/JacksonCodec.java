package io.hedgerow.jackson;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.hedgerow.typed.Codec;
import io.hedgerow.typed.Command;
import io.hedgerow.typed.Event;
import io.hedgerow.typed.MachineType;
import io.hedgerow.typed.Query;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Codec} that writes JSON with a mapper of its own. It stores fields and record components, and ignores
 * properties that it does not know. What it could not restore faithfully it refuses, naming the field. Thread-safe.
 */
public final class JacksonCodec implements Codec {
    private static final JacksonCodec STANDARD = customised(builder -> {});

    private final ObjectMapper mapper;
    private final Map<Type, Binding> bindings = new ConcurrentHashMap<>();

    private record Binding(ObjectWriter writer, ObjectReader reader) {}

    private JacksonCodec(ObjectMapper mapper) {
        this.mapper = mapper;
    }

    public static JacksonCodec standard() {
        return STANDARD;
    }

    /**
     * A codec whose mapper has further settings, such as a module for a type that the standard one refuses. Every member
     * and client needs the same.
     *
     * @throws IllegalArgumentException if they turn on default typing
     */
    public static JacksonCodec customised(Consumer<JsonMapper.Builder> customiser) {
        JsonMapper.Builder builder = Mappers.builder();
        customiser.accept(builder);
        JsonMapper mapper = builder.build();
        if (mapper.getDeserializationConfig().getDefaultTyper(null) != null) {
            throw new IllegalArgumentException("default typing lets input name classes; use a sealed interface");
        }
        return new JacksonCodec(mapper);
    }

    /** As {@link #machineType}, with the standard codec. */
    public static <S> MachineType<S> machine(Class<S> stateType, Supplier<S> initial, Class<?>... otherKinds) {
        return STANDARD.machineType(stateType, initial, otherKinds);
    }

    /**
     * As {@link MachineType#of} with this codec. It also checks the types of all commands, queries, replies and events.
     *
     * @throws IllegalArgumentException if any is unfit, with the reason
     */
    public <S> MachineType<S> machineType(Class<S> stateType, Supplier<S> initial, Class<?>... otherKinds) {
        MachineType<S> machine = MachineType.of(stateType, initial, this, otherKinds);
        Set<Class<?>> seen = new HashSet<>();
        try {
            checkKinds(stateType, seen);
            for (Class<?> other : otherKinds) checkKinds(other, seen);
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        return machine;
    }

    @Override
    public void write(@Nullable Object value, Type type, OutputStream out) throws IOException {
        bind(type).writer.writeValue(out, value);
    }

    @Override
    public @Nullable Object read(Type type, InputStream in) throws IOException {
        try {
            return bind(type).reader.readValue(in);
        } catch (RuntimeException e) {
            // Jackson wraps what a collection throws, such as for a null element, only inside an object.
            throw new IOException(e.toString(), e);
        }
    }

    /** An unfit reply would otherwise be found inside {@code apply}, where it halts the group. */
    private void checkKinds(Class<?> type, Set<Class<?>> seen) throws IOException {
        if (!seen.add(type)) return;
        for (Class<?> role : List.of(Command.class, Query.class, Event.class)) {
            if (!type.isRecord() || !role.isAssignableFrom(type)) continue;
            bind(type);
            JavaType[] stateAndReply = mapper.getTypeFactory().findTypeParameters(mapper.constructType(type), role);
            if (stateAndReply.length < 2) continue;
            new TypeCheck(mapper).check(stateAndReply[1], "the reply of " + type.getSimpleName());
        }
        for (Class<?> nested : type.getDeclaredClasses()) checkKinds(nested, seen);
        if (!type.isSealed()) return;
        for (Class<?> permitted : type.getPermittedSubclasses()) checkKinds(permitted, seen);
    }

    private Binding bind(Type type) throws IOException {
        Binding binding = bindings.get(type);
        if (binding != null) return binding;
        JavaType resolved = mapper.constructType(type);
        new TypeCheck(mapper).check(resolved, "the value");
        binding = new Binding(mapper.writerFor(resolved), mapper.readerFor(resolved));
        bindings.put(type, binding);
        return binding;
    }
}
