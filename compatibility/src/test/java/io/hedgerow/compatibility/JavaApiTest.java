package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class JavaApiTest {
    private static final Pattern NOT_API = Pattern.compile(
            ".*/io/hedgerow/(((\\w+/)?internal|server|lab|cli|testing|compatibility)/|spring/\\w+AutoConfiguration).*");
    private static final List<String> OFFERED = new ClassFileImporter()
            .withImportOption(location -> !location.matches(NOT_API)).importPackages("io.hedgerow").stream()
                    .map(JavaClass::reflect)
                    .filter(Signatures::isVisible)
                    .flatMap(type -> Signatures.of(type).stream())
                    .toList();

    @Test
    void keepsWhatAReleasedManualShows() throws IOException {
        Baseline.writeCandidates("java", OFFERED);
        Baseline.named("java", Signatures::nameOf).check(OFFERED);
    }

    @Test
    void showsNoInternalType() {
        assertThat(OFFERED).isNotEmpty().noneMatch(line -> line.contains(".internal."));
    }

    interface Released {
        void take(int value);
    }

    interface Widened {
        void take(long value);
    }

    interface MoreDemanding {
        void take(int value);

        void more();
    }

    interface MoreGenerous {
        void take(int value);

        default void more() {}
    }

    @Test
    void theCheckTellsABreakFromAnAddition() {
        Baseline released = Baseline.parse(asReleased(Released.class), Signatures::nameOf, new Changelog(List.of()));

        assertThatThrownBy(() -> released.check(asReleased(Widened.class)))
                .hasMessageContaining("`JavaApiTest.Released.take`");
        assertThatThrownBy(() -> released.check(asReleased(MoreDemanding.class)))
                .hasMessageContaining("`JavaApiTest.Released`");
        assertThat(asReleased(MoreGenerous.class)).containsAll(released.lines());
    }

    private static List<String> asReleased(Class<?> type) {
        return Signatures.of(type).stream()
                .map(line -> line.replace(type.getSimpleName(), "Released"))
                .toList();
    }
}
