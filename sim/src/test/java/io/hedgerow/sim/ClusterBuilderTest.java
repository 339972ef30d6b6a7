package io.hedgerow.sim;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hedgerow.Hedgerow;
import io.hedgerow.NodeBuilder;
import io.hedgerow.api.StateMachine;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The simulator must not pass a cluster that real nodes would refuse to be. */
class ClusterBuilderTest {
    private record Setting(String name, List<Object> arguments) {}

    private static final List<Setting> INVALID = List.of(
            setting("callTimeout", Duration.ZERO),
            setting("callTimeout", ofDays(4000)),
            setting("memoryBudget", 65_535L),
            setting("maxCommandBytes", 0),
            setting("maxCommandBytes", (16 << 20) + 1),
            setting("batchLimits", 0, 1),
            setting("batchLimits", 1, (8 << 20) + 1),
            setting("snapshotAfterBytes", 0L),
            setting("retention", -1L, ofDays(1), 0L),
            setting("retention", 0L, ofDays(-1), 0L),
            setting("retention", 0L, ofDays(1), -1L),
            setting("catchUpBytesPerSecond", 1000L),
            setting("replaceAfter", ofMillis(1999)),
            setting("hedgingDelay", ofMillis(-1)),
            setting("electionTimeout", Duration.ZERO));

    private final ClusterBuilder simulated = SimulatedCluster.withSeed(1);
    private final NodeBuilder real = Hedgerow.node("a");

    @Test
    void aValueOutOfRangeIsRefusedInTheSameWords() {
        for (Setting setting : INVALID) {
            Throwable refusal = refusalOf(real, setting);
            assertThat(refusal).as("%s", setting).isInstanceOf(IllegalArgumentException.class);
            assertThat(refusalOf(simulated, setting)).hasToString(refusal.toString());
        }
    }

    @Test
    void soIsABudgetThatCannotHoldTwoCommands(@TempDir Path dir) {
        real.dataDir(dir).founders(Map.of("a", "127.0.0.1:0")).memoryBudget(1 << 20);
        Throwable refusal = catchThrowable(real::start);
        assertThat(refusal).hasMessageContaining("must hold two commands");
        assertThatThrownBy(simulated.memoryBudget(1 << 20)::build).hasToString(refusal.toString());
    }

    @Test
    void soAreBadNamesAndAStateMachineThatIsRegisteredTwice() {
        assertThatThrownBy(() -> simulated.members("a", "b\n"))
                .hasToString(catchThrowable(() -> Hedgerow.node("b\n")).toString());
        Supplier<StateMachine> unused = () -> {
            throw new AssertionError("no group is created");
        };
        real.stateMachine("m", unused);
        simulated.stateMachine("m", unused);
        assertThatThrownBy(() -> simulated.stateMachine("m", unused))
                .hasToString(
                        catchThrowable(() -> real.stateMachine("m", unused)).toString());
    }

    @Test
    void tinyLimitsMustBeAskedForAndNonsenseIsStillRefused() {
        simulated.allowTinyLimits().memoryBudget(1000).catchUp(1000, 100).replaceAfter(ofMillis(300));
        assertThat(simulated.build().members()).hasSize(3);
        assertThatThrownBy(() -> simulated.memoryBudget(0)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> simulated.catchUp(1000, 0)).isInstanceOf(IllegalArgumentException.class);
    }

    private static Setting setting(String name, Object... arguments) {
        return new Setting(name, List.of(arguments));
    }

    private static Throwable refusalOf(Object builder, Setting setting) {
        Method setter = Arrays.stream(builder.getClass().getMethods())
                .filter(method -> method.getName().equals(setting.name) && method.getParameterCount() > 0)
                .findFirst()
                .orElseThrow();
        Throwable thrown = catchThrowable(() -> setter.invoke(builder, setting.arguments.toArray()));
        assertThat(thrown).as("the refusal of %s", setting).isNotNull();
        return thrown.getCause();
    }
}
