package io.hedgerow.jackson;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link ContainerWriter} wrote. */
final class ContainerReader extends JsonDeserializer<Object> {
    private final JavaType type;

    ContainerReader(JavaType type) {
        this.type = type;
    }

    @Override
    public Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
        return read(in, context, null);
    }

    /** Replaces the contents of a container that its owner's constructor has made. */
    @Override
    public Object deserialize(JsonParser in, DeserializationContext context, Object existing) throws IOException {
        return read(in, context, existing);
    }

    @Override
    public Boolean supportsUpdate(DeserializationConfig config) {
        return true;
    }

    @Override
    public boolean isCachable() {
        return true;
    }

    @SuppressWarnings("unchecked") // the elements are read as the declared type
    private Object read(JsonParser in, DeserializationContext context, @Nullable Object existing) throws IOException {
        boolean named = type.isMapLikeType() ? in.isExpectedStartArrayToken() : in.isExpectedStartObjectToken();
        Order order = Order.usualFor(type);
        if (named) {
            in.nextToken();
            order = Order.valueOf(in.getText());
        }
        if (order == Order.CUSTOM && existing == null) {
            throw JsonMappingException.from(
                    in, "it was saved with a comparator or class that no constructor supplies now");
        }
        Object container = existing != null ? existing : Containers.make(type, order);
        if (type.isMapLikeType()) fill((Map<Object, Object>) container, named, in, context);
        else fill((Collection<Object>) container, named, in, context);
        return container;
    }

    /** A heap that is filled in its own order of iteration is the same heap, so it breaks ties as before. */
    private void fill(Collection<Object> collection, boolean named, JsonParser in, DeserializationContext context)
            throws IOException {
        JsonDeserializer<Object> elements = context.findContextualValueDeserializer(type.getContentType(), null);
        if (named) in.nextToken();
        expect(JsonToken.START_ARRAY, in);
        collection.clear();
        while (in.nextToken() != JsonToken.END_ARRAY) {
            if (!collection.add(value(elements, in, context))) throw repeated(in);
        }
        if (!named) return;
        in.nextToken();
        expect(JsonToken.END_OBJECT, in);
    }

    private void fill(Map<Object, Object> map, boolean named, JsonParser in, DeserializationContext context)
            throws IOException {
        JsonDeserializer<Object> keys = context.findContextualValueDeserializer(type.getKeyType(), null);
        JsonDeserializer<Object> values = context.findContextualValueDeserializer(type.getContentType(), null);
        if (!named) {
            expect(JsonToken.START_OBJECT, in);
            if (!type.getKeyType().hasRawClass(String.class)) throw JsonMappingException.from(in, "the keys are text");
        }
        map.clear();
        while (in.nextToken() != (named ? JsonToken.END_ARRAY : JsonToken.END_OBJECT)) {
            if (named) {
                expect(JsonToken.START_ARRAY, in);
                in.nextToken();
            }
            Object key = named ? value(keys, in, context) : in.currentName();
            in.nextToken();
            if (map.containsKey(key)) throw repeated(in);
            map.put(key, value(values, in, context));
            if (named) {
                in.nextToken();
                expect(JsonToken.END_ARRAY, in);
            }
        }
    }

    private static Object value(JsonDeserializer<Object> reader, JsonParser in, DeserializationContext context)
            throws IOException {
        return in.hasToken(JsonToken.VALUE_NULL) ? reader.getNullValue(context) : reader.deserialize(in, context);
    }

    private static void expect(JsonToken token, JsonParser in) throws JsonMappingException {
        if (!in.hasToken(token))
            throw JsonMappingException.from(in, "expected " + token + ", not " + in.currentToken());
    }

    private static JsonMappingException repeated(JsonParser in) {
        return JsonMappingException.from(in, "two keys or elements are equal once read, so one would be lost");
    }
}
