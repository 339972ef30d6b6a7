package io.hedgerow.compatibility;

import io.hedgerow.spring.HedgerowProperties;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;

class SpringSettingsTest {
    @Test
    void keepsEverySettingThatAReleasedManualShows() throws IOException {
        Class<?> root = HedgerowProperties.class;
        List<String> offered = describe(
                        root.getAnnotation(ConfigurationProperties.class).prefix(), root)
                .toList();
        Baseline.writeCandidates("spring-settings", offered);
        Baseline.named("spring-settings", line -> line.substring(0, line.indexOf(' ')))
                .check(offered);
    }

    /** A line for each setting at or below this name. Each constant has its own, so that a new one breaks nothing. */
    private static Stream<String> describe(String name, Type type) {
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            return generic.getRawType() == Map.class
                    ? describe(name + ".NAME", arguments[1])
                    : describe(name + "[]", arguments[0]);
        }
        Class<?> plain = (Class<?>) type;
        if (plain.isRecord()) return Stream.of(plain.getRecordComponents()).flatMap(field -> describe(name, field));
        if (!plain.isEnum()) return Stream.of(name + " is of type " + plain.getSimpleName());
        return Stream.of(plain.getEnumConstants())
                .map(constant -> ((Enum<?>) constant).name().toLowerCase(Locale.ROOT))
                .map(word -> name + " takes " + word.replace('_', '-'));
    }

    private static Stream<String> describe(String parent, RecordComponent field) {
        return describe(parent + "." + DataObjectPropertyName.toDashedForm(field.getName()), field.getGenericType());
    }
}
