package io.hedgerow.jackson;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.type.TypeFactory;
import io.hedgerow.typed.StoredAs;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** A sealed interface or abstract class. A value is stored as {@code {"Case": value}}, and only its cases are ever made. */
final class SealedType {
    private final Map<String, JavaType> cases = new TreeMap<>();
    private final Map<Class<?>, String> names = new HashMap<>();

    SealedType(JavaType type, TypeFactory types) {
        addCases(type, types);
    }

    static boolean isOne(JavaType type) {
        return type.getRawClass().isSealed()
                && type.isAbstract()
                && !type.isEnumType()
                && !PlainClass.isOfJdk(type.getRawClass());
    }

    Collection<JavaType> cases() {
        return cases.values();
    }

    JsonSerializer<Object> writer() {
        return new JsonSerializer<>() {
            @Override
            public void serialize(Object value, JsonGenerator out, SerializerProvider provider) throws IOException {
                String name =
                        names.get(value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass());
                if (name == null)
                    throw JsonMappingException.from(
                            out, notACase(value.getClass().getName()));
                out.writeStartObject();
                out.writeFieldName(name);
                provider.findValueSerializer(cases.get(name), null).serialize(value, out, provider);
                out.writeEndObject();
            }
        };
    }

    JsonDeserializer<Object> reader() {
        return new JsonDeserializer<>() {
            @Override
            public Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
                String name = in.isExpectedStartObjectToken() ? in.nextFieldName() : null;
                JavaType type = name == null ? null : cases.get(name);
                if (type == null) throw JsonMappingException.from(in, notACase(String.valueOf(name)));
                in.nextToken();
                Object value =
                        context.findContextualValueDeserializer(type, null).deserialize(in, context);
                if (in.nextToken() != JsonToken.END_OBJECT) throw JsonMappingException.from(in, "expected one case");
                return value;
            }

            @Override
            public boolean isCachable() {
                return true;
            }
        };
    }

    private String notACase(String name) {
        return "'" + name + "' is not one of " + cases.keySet();
    }

    private void addCases(JavaType parent, TypeFactory types) {
        for (Class<?> permitted : parent.getRawClass().getPermittedSubclasses()) {
            JavaType type = types.constructSpecializedType(parent, permitted);
            if (isOne(type)) {
                addCases(type, types);
                continue;
            }
            StoredAs storedAs = permitted.getAnnotation(StoredAs.class);
            String name = storedAs == null ? permitted.getSimpleName() : storedAs.value();
            JavaType namesake = cases.put(name, type);
            if (namesake != null && !namesake.hasRawClass(permitted)) {
                throw new IllegalArgumentException("two cases are named " + name + "; give one of them @StoredAs");
            }
            names.put(permitted, name);
        }
    }
}
