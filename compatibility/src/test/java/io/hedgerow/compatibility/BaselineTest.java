package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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

    private static Baseline withChangelog(String... lines) {
        return new Baseline(RELEASED, UnaryOperator.identity(), Changelog.parse(List.of(lines)));
    }
}
