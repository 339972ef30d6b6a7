package io.hedgerow.jackson;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.ObjectIdGenerators;
import com.fasterxml.jackson.annotation.SimpleObjectIdResolver;
import com.fasterxml.jackson.core.Version;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.deser.Deserializers;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.deser.ValueInstantiators;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.introspect.ObjectIdInfo;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.Serializers;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import com.fasterxml.jackson.databind.type.CollectionType;
import com.fasterxml.jackson.databind.type.MapType;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts this package's handling of containers, sealed types and plain classes in the place of Jackson's own. */
final class StateModule extends com.fasterxml.jackson.databind.Module {
    @Override
    public String getModuleName() {
        return "hedgerow";
    }

    @Override
    public Version version() {
        return Version.unknownVersion();
    }

    @Override
    public void setupModule(SetupContext context) {
        context.addSerializers(new Writers());
        context.addDeserializers(new Readers());
        context.addBeanSerializerModifier(new ObjectWriters());
        context.addValueInstantiators(new Makers());
        context.appendAnnotationIntrospector(new ImpliedAnnotations());
    }

    static final class Writers extends Serializers.Base {
        @Override
        public @Nullable JsonSerializer<?> findSerializer(
                SerializationConfig config, JavaType type, BeanDescription bean) {
            return SealedType.isOne(type) ? new SealedType(type, config.getTypeFactory()).writer() : null;
        }

        @Override
        public @Nullable JsonSerializer<?> findCollectionSerializer(
                SerializationConfig config,
                CollectionType type,
                BeanDescription bean,
                TypeSerializer elementTypes,
                JsonSerializer<Object> elements) {
            return Containers.canMake(type) ? new ContainerWriter(type, false) : null;
        }

        @Override
        public @Nullable JsonSerializer<?> findMapSerializer(
                SerializationConfig config,
                MapType type,
                BeanDescription bean,
                JsonSerializer<Object> keys,
                TypeSerializer valueTypes,
                JsonSerializer<Object> values) {
            return Containers.canMake(type) ? new ContainerWriter(type, false) : null;
        }
    }

    private static final class Readers extends Deserializers.Base {
        @Override
        public @Nullable JsonDeserializer<?> findBeanDeserializer(
                JavaType type, DeserializationConfig config, BeanDescription bean) {
            return SealedType.isOne(type) ? new SealedType(type, config.getTypeFactory()).reader() : null;
        }

        @Override
        public @Nullable JsonDeserializer<?> findCollectionDeserializer(
                CollectionType type,
                DeserializationConfig config,
                BeanDescription bean,
                TypeDeserializer elementTypes,
                JsonDeserializer<?> elements) {
            return Containers.canMake(type) ? new ContainerReader(type) : null;
        }

        @Override
        public @Nullable JsonDeserializer<?> findMapDeserializer(
                MapType type,
                DeserializationConfig config,
                BeanDescription bean,
                KeyDeserializer keys,
                TypeDeserializer valueTypes,
                JsonDeserializer<?> values) {
            return Containers.canMake(type) ? new ContainerReader(type) : null;
        }
    }

    private static final class ObjectWriters extends BeanSerializerModifier {
        private static final long serialVersionUID = 1;

        /** By name, since reflection promises no order. A comparator may look at other fields, so its container is last. */
        @Override
        public List<BeanPropertyWriter> orderProperties(
                SerializationConfig config, BeanDescription bean, List<BeanPropertyWriter> properties) {
            if (!PlainClass.isPlain(bean.getBeanClass())) return properties;
            PlainClass owner = PlainClass.of(bean.getBeanClass());
            List<BeanPropertyWriter> ordered = new ArrayList<>(properties);
            ordered.sort(Comparator.comparing((BeanPropertyWriter each) ->
                            owner.isCustom(each.getMember().getMember()))
                    .thenComparing(BeanPropertyWriter::getName));
            for (BeanPropertyWriter property : ordered) {
                if (!property.hasSerializer()
                        && isRefilled(property.getMember())
                        && Containers.canMake(property.getType())) {
                    property.assignSerializer(new ContainerWriter(property.getType(), true));
                }
            }
            return ordered;
        }

        @Override
        public JsonSerializer<?> modifySerializer(
                SerializationConfig config, BeanDescription bean, JsonSerializer<?> writer) {
            return writer instanceof BeanSerializerBase fields ? new ExactClassWriter(fields) : writer;
        }
    }

    private static final class Makers extends ValueInstantiators.Base {
        @Override
        public ValueInstantiator findValueInstantiator(
                DeserializationConfig config, BeanDescription bean, ValueInstantiator found) {
            if (!PlainClass.isPlain(bean.getBeanClass()) || hasOwnCreator(bean.getClassInfo())) return found;
            Constructor<?> maker = PlainClass.of(bean.getBeanClass()).maker();
            return new ValueInstantiator.Base(bean.getType()) {
                @Override
                public boolean canCreateUsingDefault() {
                    return true;
                }

                @Override
                public Object createUsingDefault(DeserializationContext context) throws IOException {
                    try {
                        return maker.newInstance();
                    } catch (ReflectiveOperationException e) {
                        throw context.instantiationException(
                                getValueClass(), Objects.requireNonNullElse(e.getCause(), e));
                    }
                }
            };
        }
    }

    /** Acts as if mutable classes had {@code @JsonIdentityInfo}, and refilled fields {@code @JsonMerge}. */
    private static final class ImpliedAnnotations extends NopAnnotationIntrospector {
        private static final long serialVersionUID = 1;

        /** An object that is in a map and in a queue must come back as one, or a change would reach only one copy. */
        @Override
        public @Nullable ObjectIdInfo findObjectIdInfo(Annotated annotated) {
            boolean shareable = annotated instanceof AnnotatedClass type
                    && PlainClass.isPlain(type.getRawType())
                    && !hasOwnCreator(type)
                    && PlainClass.of(type.getRawType()).isMutable();
            if (!shareable) return null;
            return new ObjectIdInfo(
                    PropertyName.construct("@id"),
                    Object.class,
                    ObjectIdGenerators.IntSequenceGenerator.class,
                    SimpleObjectIdResolver.class);
        }

        @Override
        public @Nullable Boolean findMergeInfo(Annotated annotated) {
            boolean merged = annotated instanceof AnnotatedMember member
                    && isRefilled(member)
                    && Containers.canMake(member.getType());
            return merged ? true : null;
        }
    }

    static boolean isRefilled(AnnotatedMember member) {
        Class<?> owner = member.getDeclaringClass();
        return PlainClass.isPlain(owner) && PlainClass.of(owner).isRefilled(member.getMember());
    }

    private static boolean hasOwnCreator(AnnotatedClass type) {
        return Stream.concat(type.getConstructors().stream(), type.getFactoryMethods().stream())
                .anyMatch(creator -> creator.hasAnnotation(JsonCreator.class));
    }
}
