package io.hedgerow.sim.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.DiskStateMachine;
import io.hedgerow.api.Folder;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.sim.internal.kit.Trace;
import io.hedgerow.sim.internal.kit.jvm.OtherJvms;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Correct machines pass, and a check that is set up wrongly says so. */
class MachineCheckTest {
    /** Correct, though its snapshot's order differs between JVMs. */
    static final class Unsorted extends Words {
        @Override
        public Snapshot snapshot() {
            return snapshotOf(Set.copyOf(words));
        }
    }

    /** Its timer is always due. */
    static final class Restless extends Words {
        @Override
        String add(String word, ApplyContext context) {
            context.schedule("again", context.time(), bytes("+" + word));
            return super.add(word, context);
        }
    }

    static final class OnDisk extends Words implements DiskStateMachine {
        @Override
        public long open(Optional<Folder> checkpoint, Folder work) {
            return 0;
        }

        @Override
        public void endBatch(long position) {}

        @Override
        public void checkpoint(Folder target) {}
    }

    static final class WordsFactory implements MachineCheck.Factory<Words> {
        private static final long serialVersionUID = 1;

        @Override
        public Words get() {
            return new Words();
        }
    }

    private static boolean setUp;

    @Test
    void aCorrectMachinePassesEverySeedAndRestoresSnapshotsOnTheWay() {
        MachineCheck.Report report = MachineCheck.of(new WordsFactory(), Words::command)
                .queries(Words::lookUp)
                .run();
        assertThat(report.seeds()).isEqualTo(8);
        assertThat(report.commands()).isGreaterThan(8 * 150);
        assertThat(report.restores()).as("five restarts and a wipe in each").isGreaterThanOrEqualTo(8 * 6);
    }

    @Test
    void soDoesATypedOneWithTimersEventsAndVersions() {
        MachineCheck.Report report = MachineCheck.ofTyped(() -> Reminders.TYPE, Reminders::command)
                .queries(random -> new Reminders.When("r" + random.nextInt(20)))
                .seeds(4)
                .run();
        assertThat(report.commands()).as("with those of timers").isGreaterThan(4 * 200);
    }

    @Test
    void aTypedCommandIsShownAsItsRecord() {
        MachineCheck<?, ?> check =
                MachineCheck.ofTyped(() -> Reminders.TYPE, random -> new Reminders.Remind("two words", 5));
        assertThatThrownBy(check::run)
                .hasMessageContaining("command: Remind[id=two words, millis=5]")
                .hasMessageContaining("restore threw");
    }

    @Test
    void snapshotsThatAreNotCanonicalNeedAViewAndTheErrorSaysSo() {
        MachineCheck<Unsorted, byte[]> check =
                MachineCheck.of(Unsorted::new, Words::command).seed(2);
        assertThatThrownBy(check::run).hasMessageContaining("compareStatesBy");
        assertThat(check.compareStatesBy(machine -> machine.words.toString())
                        .run()
                        .commands())
                .isPositive();
    }

    @Test
    void aViewShowsAFaultToo() {
        MachineCheck<?, ?> check =
                MachineCheck.of(Faulty.Dice::new, Words::command).compareStatesBy(machine -> machine.words.toString());
        assertThatThrownBy(check::run).hasMessageContaining("the state, as compareStatesBy shows it");
    }

    @Test
    void timersThatNeverRestDoNotKeepARunGoing() {
        MachineCheck<?, ?> check =
                MachineCheck.of(Restless::new, Words::command).commandsPerSeed(100);
        assertThat(check.seed(1).inThisJvmOnly().run().commands()).isBetween(1000L, 2000L);
    }

    @Test
    void aFactoryThatCapturesIsRefusedUnlessItStaysInThisJvm() {
        List<Words> made = new ArrayList<>();
        List<StateMachine> closed = new ArrayList<>();
        MachineCheck.Factory<Words> capturing = () -> {
            made.add(new Words() {
                @Override
                public void close() {
                    closed.add(this);
                }
            });
            return made.get(made.size() - 1);
        };
        MachineCheck<?, ?> check =
                MachineCheck.of(capturing, Words::command).commandsPerSeed(24).seed(1);
        assertThatThrownBy(check::run)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("must capture nothing");

        check.inThisJvmOnly().run();
        assertThat(closed).isNotEmpty().containsExactlyInAnyOrderElementsOf(made);
    }

    @Test
    void aFactoryThatFailsInAnotherJvmIsReportedWithWhatItThrew() {
        setUp = true;
        MachineCheck.Factory<Words> needy = () -> {
            if (!setUp) throw new IllegalStateException("not set up");
            return new Words();
        };
        assertThatThrownBy(MachineCheck.of(needy, Words::command)
                        .commandsPerSeed(12)
                        .seed(1)::run)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("inThisJvmOnly")
                .hasMessageContaining("not set up");
    }

    @Test
    void aJvmThatHangsIsEnded() {
        MachineCheck.Factory<Words> hanging = () -> {
            while (true) LockSupport.park();
        };
        Trace trace = new Trace(1, List.of(), new byte[0]);
        List<ProcessHandle> before = ProcessHandle.current().children().toList();
        assertThatThrownBy(() -> new OtherJvms(hanging, null).replay(List.of(trace), Duration.ofSeconds(1)))
                .hasMessageContaining("took over 1 s");
        assertThat(ProcessHandle.current().children()).allMatch(before::contains);
    }

    @Test
    void aCheckThatCouldApplyNothingFails() {
        byte[] command = new byte[(4 << 20) + 1];
        MachineCheck<?, ?> tooLarge =
                MachineCheck.of(Words::new, random -> command).commandsPerSeed(1);
        assertThatThrownBy(tooLarge::run)
                .hasMessageContaining("did not apply a command")
                .hasMessageContaining("bytes");
    }

    @Test
    void aMachineThatNeedsFoldersIsRefused() {
        MachineCheck.Factory<StateMachine> onDisk = OnDisk::new;
        assertThatThrownBy(MachineCheck.of(onDisk, Words::command)::run).hasMessageContaining("in a SimulatedCluster");
    }

    @Test
    void settingsThatWouldCheckNothingAreRefused() {
        MachineCheck<Words, byte[]> check = MachineCheck.of(Words::new, Words::command);
        assertThatThrownBy(() -> check.seeds(0)).hasMessage("seeds must be at least 1, not 0");
        assertThatThrownBy(() -> check.commandsPerSeed(0)).hasMessageContaining("at least 1");
        assertThatThrownBy(check.oldestVersion(2)::run).hasMessageContaining("has only version 1");
    }
}
