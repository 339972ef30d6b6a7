package io.hedgerow.sim.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Published;
import io.hedgerow.api.RejectedException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DriversTest {
    private final TypedDriver<Reminders> reminders = TypedDriver.of(Reminders.TYPE);

    @Test
    void timersFireAtTheirTimesAndThenInTheOrderOfTheirSetting() {
        Instant start = reminders.untyped().time();
        reminders.apply(new Reminders.Remind("late", 2000));
        reminders.apply(new Reminders.Remind("z", 1000));
        reminders.apply(new Reminders.Remind("a", 1000));
        assertThat(reminders.advance(Duration.ofMillis(999)).events(Reminders.Rang.class))
                .isEmpty();

        String due = start.plusSeconds(1).toString();
        assertThat(reminders.advance(Duration.ofMillis(500)).events(Reminders.Rang.class))
                .containsExactly(new Reminders.Rang("z", due), new Reminders.Rang("a", due));
        assertThat(reminders.untyped().events()).extracting(Published::position).containsExactly(4L, 5L);
        assertThat(reminders.untyped().timers()).containsExactly(entry("late", start.plusSeconds(2)));
        assertThat(reminders.untyped().time()).isEqualTo(start.plusMillis(1499));
    }

    @Test
    void aTimerIsReplacedOrCancelledByItsIdAndOutlivesARestart() {
        reminders.apply(new Reminders.Remind("moved", 1));
        String due = reminders.apply(new Reminders.Remind("moved", 5));
        reminders.apply(new Reminders.Remind("dropped", 1));
        assertThat(reminders.apply(new Reminders.Forget("dropped"))).isEqualTo("forgotten");

        reminders.untyped().restart();
        assertThat(reminders.query(new Reminders.When("moved"))).isEqualTo(due);
        assertThat(reminders.advance(Duration.ofDays(1)).events(Reminders.Rang.class))
                .containsExactly(new Reminders.Rang("moved", due));
    }

    @Test
    void aCommandOfALaterVersionIsRejected() {
        reminders.untyped().version(1);
        assertThatThrownBy(() -> reminders.apply(new Reminders.Forget("a")))
                .isInstanceOf(RejectedException.class)
                .hasMessageContaining("needs version 2");
        assertThatThrownBy(() -> reminders.untyped().version(3)).hasMessageContaining("from 1 to 2");
    }

    @Test
    void aRestartLosesWhatTheSnapshotLeavesOut() {
        MachineDriver driver = MachineDriver.of(Faulty.OmitsAField::new);
        driver.apply(Words.bytes("+a"));
        assertThat(driver.restart().query(Words.bytes("a"))).isEqualTo(Words.bytes("true"));
        assertThat(driver.apply(Words.bytes("+b"))).isEqualTo(Words.bytes("number 1"));
    }

    @Test
    void timeNeitherGoesBackNorStandsStillForEver() {
        MachineDriver driver = MachineDriver.of(MachineCheckTest.Restless::new);
        driver.apply(Words.bytes("+a"));
        assertThatThrownBy(() -> driver.advance(Duration.ofSeconds(-1))).hasMessageContaining("never goes back");
        assertThatThrownBy(() -> driver.advance(Duration.ZERO)).hasMessageContaining("fire without end");
    }

    @Test
    void aContextThatIsKeptCannotBeUsed() {
        List<ApplyContext> kept = new ArrayList<>();
        MachineDriver driver = MachineDriver.of(() -> new Words() {
            @Override
            String add(String word, ApplyContext context) {
                kept.add(context);
                return word;
            }
        });
        driver.apply(Words.bytes("+a"));
        assertThatThrownBy(() -> kept.get(0).publish(new byte[0])).hasMessageContaining("only while its command");
    }
}
