package io.hedgerow.jackson;

import static io.hedgerow.jackson.Trips.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.hedgerow.typed.Command;
import io.hedgerow.typed.Context;
import io.hedgerow.typed.MachineType;
import io.hedgerow.typed.Query;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RefusalsTest {
    private record Job(int priority) {}

    private static final class Hashing {
        final Map<String, Long> totals = new HashMap<>();
    }

    private static final class Reassignable {
        Queue<Job> jobs = new PriorityQueue<>(Comparator.comparingInt(Job::priority));
    }

    private static final class Viewing {
        final Map<String, Long> totals = new TreeMap<>();
        final Set<String> names = totals.keySet();
    }

    private static class Base {
        int count;
    }

    private static final class Hiding extends Base {
        int count;
    }

    private static final class Caching {
        transient List<String> cache = new ArrayList<>();

        Caching(int unused) {}
    }

    private record Deep(List<Optional<Hashing>> all) {}

    private record Untyped(Map<String, Object> extras) {}

    private record Open(Runnable task) {}

    private record Sorting(Map<String, TreeSet<Job>> byOwner) {}

    private record Bits(BitSet bits) {}

    private record Named(
            @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) Base any) {}

    private record Late(List<Set<String>> sets, List<Base> bases) {}

    static final class Counter {
        long total;

        record Add(long amount) implements Command<Counter, Long> {
            @Override
            public Long apply(Counter counter, Context<Counter> context) {
                return counter.total += amount;
            }
        }
    }

    record Describe() implements Query<Counter, List<Object>> {
        @Override
        public List<Object> ask(Counter counter) {
            return List.of(counter.total);
        }
    }

    static List<Arguments> unfitTypes() {
        return List.of(
                Arguments.of(Deep.class, "Hashing.totals is a hash table"),
                Arguments.of(Reassignable.class, "Reassignable.jobs has a comparator"),
                Arguments.of(Viewing.class, "Viewing.names is a view"),
                Arguments.of(Hiding.class, "two fields named count"),
                Arguments.of(Caching.class, "transient field cache"),
                Arguments.of(Untyped.class, "Untyped.extras holds a java.lang.Object"),
                Arguments.of(Open.class, "Open.task holds a java.lang.Runnable"),
                Arguments.of(Sorting.class, "Sorting.byOwner has a comparator"),
                Arguments.of(Bits.class, "Bits.bits holds a java.util.BitSet"),
                Arguments.of(Named.class, "Named.any has @JsonTypeInfo"));
    }

    @ParameterizedTest
    @MethodSource("unfitTypes")
    void anUnfitTypeIsRefusedBeforeThereIsAValue(Class<?> type, String message) {
        assertThatIOException()
                .isThrownBy(() -> JacksonCodec.standard().write(null, type, OutputStream.nullOutputStream()))
                .withMessageContaining(message);
    }

    @Test
    void whatOnlyAValueShowsIsRefusedWhenItIsWritten() {
        assertThatIOException()
                .isThrownBy(() ->
                        json(new Late(List.of(new TreeSet<>(Comparator.comparing(String::length))), List.of())))
                .withMessageContainingAll("has a comparator", "Late[\"sets\"]");
        assertThatIOException()
                .isThrownBy(() -> json(new Late(List.of(), List.of(new Hiding()))))
                .withMessageContainingAll("would be restored as", "Late[\"bases\"]");
    }

    @Test
    void theShorthandChecksRepliesToo() {
        MachineType<Counter> counter = JacksonCodec.machine(Counter.class, Counter::new);

        assertThat(counter.decode(counter.encode(new Counter.Add(3)))).isEqualTo(new Counter.Add(3));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> JacksonCodec.machine(Counter.class, Counter::new, Describe.class))
                .withMessageContaining("the reply of Describe holds a java.lang.Object");
    }

    @Test
    void aModuleMakesATypeFit() throws IOException {
        SimpleModule module = new SimpleModule()
                .addSerializer(BitSet.class, new JsonSerializer<>() {
                    @Override
                    public void serialize(BitSet bits, JsonGenerator out, SerializerProvider provider)
                            throws IOException {
                        out.writeBinary(bits.toByteArray());
                    }
                })
                .addDeserializer(BitSet.class, new JsonDeserializer<>() {
                    @Override
                    public BitSet deserialize(JsonParser in, DeserializationContext context) throws IOException {
                        return BitSet.valueOf(in.getBinaryValue());
                    }
                });
        JacksonCodec codec = JacksonCodec.customised(builder -> builder.addModule(module));
        Bits bits = new Bits(BitSet.valueOf(new long[] {5}));
        ByteArrayOutputStream out = new ByteArrayOutputStream();

        codec.write(bits, Bits.class, out);

        assertThat(codec.read(Bits.class, new ByteArrayInputStream(out.toByteArray())))
                .isEqualTo(bits);
    }

    @Test
    void defaultTypingIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> JacksonCodec.customised(builder -> builder.activateDefaultTyping(
                        BasicPolymorphicTypeValidator.builder().build())))
                .withMessageContaining("default typing");
    }
}
