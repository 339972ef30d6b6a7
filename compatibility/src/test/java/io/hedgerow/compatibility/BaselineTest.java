package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class BaselineTest {
    private static final List<String> RELEASED = List.of("kept", "dropped");

    @Test
    void aNewNameNeedsNoEntry() {
        assertThatCode(() -> withChangelog().check(List.of("kept", "dropped", "new")))
                .doesNotThrowAnyException();
    }

    @Test
    void aBreakPassesWithItsUpgradeStep() {
        Baseline baseline = withChangelog(Changelog.HEADING, "| `dropped` | Call `kept`. |");

        assertThatCode(() -> baseline.check(List.of("kept"))).doesNotThrowAnyException();
        assertThatThrownBy(() -> baseline.check(List.of())).hasMessageContaining("`kept`");
    }

    @Test
    void aMereMentionExcusesNothing() {
        for (Baseline baseline : List.of(
                withChangelog(),
                withChangelog(Changelog.HEADING, "| `dropped` | |"),
                withChangelog(Changelog.HEADING, "### Added", "| `dropped` | It is new. |"))) {
            assertThatThrownBy(() -> baseline.check(List.of("kept"))).hasMessageContaining("`dropped`");
        }
    }

    @Test
    void aRowExcusesNoBreakAfterItsRelease() {
        List<String> released = List.of("## 2.0.0", Changelog.HEADING, "| `a` | Call `a2`. |", "## 1.0.0");
        Baseline baseline = byFirstLetter(List.of("a1", "# 2.0.0", "a2"), released);

        assertThatCode(() -> baseline.check(List.of("a2"))).doesNotThrowAnyException();
        assertThatThrownBy(() -> baseline.check(List.of("a3"))).hasMessageContaining("for: a2");

        List<String> announced = new ArrayList<>(List.of("## Unreleased", Changelog.HEADING, "| `a` | Call `a3`. |"));
        announced.addAll(released);
        assertThatCode(() ->
                        byFirstLetter(List.of("a1", "# 2.0.0", "a2"), announced).check(List.of("a3")))
                .doesNotThrowAnyException();
    }

    @Test
    void aLineThatOutlivesARowMustBeListedAgain() {
        List<String> changelog = List.of("## 2.0.0", Changelog.HEADING, "| `a` | Call `a2`. |", "## 1.0.0");
        Baseline listedOnce = byFirstLetter(List.of("a1", "a2"), changelog);
        Baseline listedAgain = byFirstLetter(List.of("a1", "a2", "# 2.0.0", "a2"), changelog);

        assertThatThrownBy(() -> listedOnce.check(List.of("a2"))).hasMessageContaining("list it again");
        assertThatCode(() -> listedAgain.check(List.of("a2"))).doesNotThrowAnyException();
        assertThatThrownBy(() -> listedAgain.check(List.of())).hasMessageContaining("for: a2");
    }

    private static Baseline byFirstLetter(List<String> file, List<String> changelog) {
        return Baseline.parse(file, line -> line.substring(0, 1), Changelog.parse(changelog));
    }

    private static Baseline withChangelog(String... lines) {
        List<String> changelog = new ArrayList<>(List.of("## Unreleased"));
        changelog.addAll(List.of(lines));
        changelog.add("## 1.0.0");
        return Baseline.parse(RELEASED, UnaryOperator.identity(), Changelog.parse(changelog));
    }
}
