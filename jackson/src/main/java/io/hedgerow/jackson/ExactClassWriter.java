package io.hedgerow.jackson;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.ser.ContextualSerializer;
import com.fasterxml.jackson.databind.ser.PropertyWriter;
import com.fasterxml.jackson.databind.ser.ResolvableSerializer;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import java.io.IOException;
import java.util.Iterator;

/** Writes an object's fields, and refuses an instance of a subclass, which would come back as the declared class. */
final class ExactClassWriter extends JsonSerializer<Object> implements ContextualSerializer, ResolvableSerializer {
    private final BeanSerializerBase fields;

    ExactClassWriter(BeanSerializerBase fields) {
        this.fields = fields;
    }

    @Override
    public void serialize(Object value, JsonGenerator out, SerializerProvider provider) throws IOException {
        if (value.getClass() != fields.handledType()) {
            throw JsonMappingException.from(
                    out,
                    "a " + value.getClass().getName() + " would be restored as a "
                            + fields.handledType().getName() + "; declare it as a sealed interface");
        }
        fields.serialize(value, out, provider);
    }

    @Override
    public Iterator<PropertyWriter> properties() {
        return fields.properties();
    }

    @Override
    public boolean usesObjectId() {
        return fields.usesObjectId();
    }

    @Override
    public void resolve(SerializerProvider provider) throws JsonMappingException {
        fields.resolve(provider);
    }

    @Override
    public JsonSerializer<?> createContextual(SerializerProvider provider, BeanProperty property)
            throws JsonMappingException {
        JsonSerializer<?> contextual = fields.createContextual(provider, property);
        return contextual instanceof BeanSerializerBase bean ? new ExactClassWriter(bean) : contextual;
    }
}
