package io.hedgerow.jackson;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.ser.BasicSerializerFactory;
import com.fasterxml.jackson.databind.ser.Serializers;
import java.io.IOException;
import java.lang.reflect.InaccessibleObjectException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.util.Currency;
import java.util.HashSet;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Looks through a declared type for what could not be restored, so that it is refused before any state depends on it. */
final class TypeCheck {
    private static final Set<Class<?>> VALUES = Set.of(
            String.class,
            Boolean.class,
            Character.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            Void.class,
            BigInteger.class,
            BigDecimal.class,
            UUID.class,
            URI.class,
            Currency.class,
            OptionalInt.class,
            OptionalLong.class,
            OptionalDouble.class,
            AtomicBoolean.class,
            AtomicInteger.class,
            AtomicLong.class);

    private final ObjectMapper mapper;
    private final Set<JavaType> seen = new HashSet<>();

    TypeCheck(ObjectMapper mapper) {
        this.mapper = mapper;
    }

    /** Throws if the type is unfit, with a message that begins with {@code place} or with the name of a field. */
    void check(JavaType type, String place) throws IOException {
        Class<?> raw = type.getRawClass();
        if (raw.isPrimitive() || type.isEnumType() || VALUES.contains(raw)) return;
        if (type.isArrayType()) {
            check(type.getContentType(), place);
        } else if (raw == Optional.class) {
            if (type.getContentType().hasRawClass(Optional.class)) throw unfit(place, "nests one Optional in another");
            check(type.getContentType(), place);
        } else if (Containers.canMake(type)) {
            checkComparable(type, place);
            checkContents(type, place);
        } else if (!hasOwnWriter(type) && seen.add(type)) {
            try {
                checkObject(type, place);
            } catch (IllegalArgumentException | InaccessibleObjectException e) {
                throw new IOException(place + ": " + e.getMessage(), e);
            }
        }
    }

    private void checkContents(JavaType container, String place) throws IOException {
        if (container.isMapLikeType()) check(container.getKeyType(), place);
        check(container.getContentType(), place);
    }

    private static void checkComparable(JavaType container, String place) throws IOException {
        boolean sorts =
                Stream.of(SortedSet.class, SortedMap.class, PriorityQueue.class).anyMatch(container::isTypeOrSubTypeOf);
        JavaType sortedBy = container.isMapLikeType() ? container.getKeyType() : container.getContentType();
        if (sorts && !sortedBy.isTypeOrSubTypeOf(Comparable.class)) throw unfit(place, ContainerWriter.CUSTOM_ADVICE);
    }

    private void checkObject(JavaType type, String place) throws IOException {
        Class<?> raw = type.getRawClass();
        String holds = "holds a " + raw.getName() + ", which ";
        if (mapper.getSerializationConfig()
                .introspectClassAnnotations(type)
                .getClassInfo()
                .hasAnnotation(JsonTypeInfo.class)) {
            throw unfit(place, holds + "has @JsonTypeInfo; a sealed interface needs none");
        }
        if (SealedType.isOne(type)) {
            for (JavaType each : new SealedType(type, mapper.getTypeFactory()).cases()) check(each, place);
            return;
        }
        if (type.isContainerType()) {
            throw unfit(place, holds + "cannot be restored; declare it as a List, Set, Map, Queue or Deque");
        }
        if (type.isAbstract() || type.isJavaLangObject()) {
            throw unfit(place, holds + "does not say what class to restore; declare a class or a sealed interface");
        }
        if (PlainClass.isOfJdk(raw)) {
            throw unfit(place, holds + "cannot be stored exactly; use another type, or give the codec a module for it");
        }
        Optional<String> flaw =
                raw.isRecord() ? Optional.empty() : PlainClass.of(raw).flaw();
        if (flaw.isPresent()) throw unfit(place, holds + flaw.get());
        for (BeanPropertyDefinition property :
                mapper.getSerializationConfig().introspect(type).findProperties()) {
            AnnotatedMember member = property.getAccessor();
            if (member != null && !member.hasAnnotation(JsonSerialize.class)) checkField(raw, member);
        }
    }

    private void checkField(Class<?> owner, AnnotatedMember field) throws IOException {
        String place = "the field " + owner.getSimpleName() + "." + field.getName();
        if (field.hasAnnotation(JsonTypeInfo.class))
            throw unfit(place, "has @JsonTypeInfo; a sealed interface needs none");
        Optional<String> flaw =
                owner.isRecord() ? Optional.empty() : PlainClass.of(owner).flawOf(field.getMember());
        if (flaw.isPresent()) throw unfit(place, flaw.get());
        if (StateModule.isRefilled(field) && Containers.canMake(field.getType())) checkContents(field.getType(), place);
        else check(field.getType(), place);
    }

    /** Whether a module or an annotation says how to write it, as for the classes of {@code java.time}. */
    private boolean hasOwnWriter(JavaType type) {
        SerializationConfig config = mapper.getSerializationConfig();
        BeanDescription bean = config.introspectClassAnnotations(type);
        if (bean.getClassInfo().hasAnnotation(JsonSerialize.class)) return true;
        for (Serializers module : ((BasicSerializerFactory) mapper.getSerializerFactory())
                .getFactoryConfig()
                .serializers()) {
            if (!(module instanceof StateModule.Writers) && module.findSerializer(config, type, bean) != null)
                return true;
        }
        return false;
    }

    private static IOException unfit(String place, String why) {
        return new IOException(place + " " + why);
    }
}
