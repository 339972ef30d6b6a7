package io.hedgerow.compatibility;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Constants are stored and sent as their places in a list, also those that no fixture happens to hold. */
class NumberingTest {
    private static final Pattern WITH_FORMATS = Pattern.compile(".*/io/hedgerow/(internal|kv)/.*");

    @Test
    void noReleasedConstantChangesItsNumber() throws IOException, IllegalAccessException {
        List<String> lines = new ArrayList<>();
        for (JavaClass imported : new ClassFileImporter()
                .withImportOption(location -> location.matches(WITH_FORMATS))
                .importPackages("io.hedgerow")) {
            Class<?> type = imported.reflect();
            // The store writes ordinals; the core names each list that it numbers by.
            if (type.isEnum() && type.getName().startsWith("io.hedgerow.kv.")) {
                number(type.getName(), List.of(type.getEnumConstants()), lines);
            }
            for (Field field : type.getDeclaredFields()) {
                if (field.getType() != List.class || !Modifier.isStatic(field.getModifiers())) continue;
                field.setAccessible(true);
                number(type.getName() + "." + field.getName(), (List<?>) field.get(null), lines);
            }
        }
        Baseline.named("numbers").check(lines);
    }

    private static void number(String list, List<?> items, List<String> lines) {
        for (int place = 0; place < items.size(); place++) {
            if (items.get(place) instanceof Enum<?> constant) lines.add(list + " " + place + " " + constant.name());
        }
    }
}
