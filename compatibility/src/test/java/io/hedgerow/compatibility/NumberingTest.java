package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * Constants are stored and sent as their places in a list, also those that no fixture happens to hold. So each released
 * list must still begin some list of the code's, whatever class holds it now. No changelog can excuse a change here.
 */
class NumberingTest {
    private static final Pattern WITH_FORMATS = Pattern.compile(".*/io/hedgerow/(internal|kv)/.*");

    @Test
    void noReleasedConstantChangesItsNumber() throws IOException, IllegalAccessException {
        List<String> lists = listsInTheCode();
        Baseline.writeCandidates("numbers", lists);

        assertThat(renumbered(Files.readAllLines(Baseline.fileOf("numbers")), lists))
                .as("released, and now numbered otherwise")
                .isEmpty();
    }

    @Test
    void aLongerListReplacesTheOneThatItBeginsWith() {
        List<String> released = List.of("stored: A B", "# 2.0.0", "stored: A B C");

        assertThat(renumbered(released, List.of("A B C D"))).isEmpty();
        assertThat(renumbered(released, List.of("A B D C"))).containsExactly("stored: A B C");
        assertThat(renumbered(List.of("stored: A B", "stored: B A C"), List.of("B A C")))
                .containsExactly("stored: A B");
    }

    @Test
    void theCheckAllowsOnlyAppending() {
        List<String> released = List.of("stored: A B", "sent: A B");

        assertThat(renumbered(released, List.of("A B C", "A B", "X Y"))).isEmpty();
        assertThat(renumbered(released, List.of("A B", "B A"))).hasSize(1);
        assertThat(renumbered(released, List.of("A C B", "A BC"))).hasSize(2);
    }

    /** A list stands for one released line only, so that of two equal lists neither hides a change in the other. */
    private static List<String> renumbered(List<String> released, List<String> lists) {
        List<String> unclaimed = new ArrayList<>(lists);
        unclaimed.sort(Comparator.comparingInt(String::length));
        List<String> missing = new ArrayList<>();
        for (String line : released) {
            if (line.startsWith("#") || released.stream().anyMatch(longer -> longer.startsWith(line + " "))) continue;
            String constants = line.substring(line.indexOf(": ") + 2);
            unclaimed.stream()
                    .filter(list -> (list + " ").startsWith(constants + " "))
                    .findFirst()
                    .ifPresentOrElse(unclaimed::remove, () -> missing.add(line));
        }
        return missing;
    }

    private static List<String> listsInTheCode() throws IllegalAccessException {
        List<String> lists = new ArrayList<>();
        for (JavaClass imported : new ClassFileImporter()
                .withImportOption(location -> location.matches(WITH_FORMATS))
                .importPackages("io.hedgerow")) {
            Class<?> type = imported.reflect();
            // The store writes ordinals; the core names each list that it numbers by.
            if (type.isEnum() && type.getName().startsWith("io.hedgerow.kv.")) {
                lists.add(names(List.of(type.getEnumConstants())));
            }
            for (Field field : type.getDeclaredFields()) {
                if (field.getType() != List.class || !Modifier.isStatic(field.getModifiers())) continue;
                field.setAccessible(true);
                lists.add(names((List<?>) field.get(null)));
            }
        }
        lists.removeIf(String::isEmpty);
        return lists;
    }

    /** Empty unless these are an enum's constants. */
    private static String names(List<?> items) {
        return items.stream()
                .filter(Enum.class::isInstance)
                .map(item -> ((Enum<?>) item).name())
                .collect(Collectors.joining(" "));
    }
}
