package io.hedgerow.sim.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** Each fault is found with a single seed, and put down to the right cause. */
class FaultyMachinesTest {
    private static final String CLOCK = "reads a clock, a random number";
    private static final String ORDER = "differs between JVMs";
    private static final String DEFAULTS = "default time zone, locale or charset";

    private static MachineCheck<Words, byte[]> check(MachineCheck.Factory<Words> factory) {
        return MachineCheck.of(factory, Words::command)
                .queries(Words::lookUp)
                .commandsPerSeed(60)
                .seed(3);
    }

    private static void assertFinds(MachineCheck.Factory<Words> factory, String what, String cause) {
        assertThatThrownBy(check(factory)::run)
                .isExactlyInstanceOf(AssertionError.class)
                .hasMessageFindingMatch("seed 3 at position \\d+\n  command: [+-]\\w+\n")
                .hasMessageContaining("what differed: " + what)
                .hasMessageFindingMatch("likely cause: .*" + cause);
    }

    @Test
    void aClockKeptOnlyInTheState() {
        assertFinds(Faulty.Clock::new, "the snapshot's bytes", CLOCK);
    }

    @Test
    void aClockInWholeSeconds() {
        assertFinds(Faulty.ClockInSeconds::new, "the snapshot's bytes", CLOCK);
    }

    @Test
    void randomnessKeptOnlyInTheState() {
        assertFinds(Faulty.Dice::new, "the snapshot's bytes", CLOCK);
    }

    @Test
    void theOrderOfSetCopyOf() {
        assertFinds(Faulty.SetOrder::new, "the snapshot's bytes, in another JVM", ORDER);
    }

    @Test
    void theOrderOfMapCopyOf() {
        assertFinds(Faulty.MapOrder::new, "the snapshot's bytes, in another JVM", ORDER);
    }

    @Test
    void theOrderOfAHashSetOfEnums() {
        assertFinds(Faulty.EnumOrder::new, "the snapshot's bytes, in another JVM", ORDER);
    }

    @Test
    void todaysDate() {
        assertFinds(Faulty.Today::new, "the snapshot's bytes, in another JVM", DEFAULTS);
    }

    @Test
    void theDefaultLocale() {
        assertFinds(Faulty.DefaultLocale::new, "the snapshot's bytes, in another JVM", DEFAULTS);
    }

    @Test
    void theDefaultCharset() {
        assertFinds(Faulty.DefaultCharset::new, "the digest, in another JVM", DEFAULTS);
    }

    @Test
    void aSnapshotThatLeavesSomethingOut() {
        assertFinds(Faulty.OmitsAField::new, "the reply, in a new machine", "the snapshot leaves something out");
    }

    @Test
    void aRestoreThatKeepsTheEarlierState() {
        assertFinds(Faulty.RestoresOnTop::new, "the snapshot's bytes", "restore does not replace the whole");
    }

    @Test
    void aSnapshotThatIsNotFrozen() {
        assertFinds(Faulty.LiveSnapshot::new, "the snapshot's bytes, in a snapshot that was taken here", "not frozen");
    }

    @Test
    void aQueryThatChangesTheState() {
        assertFinds(
                Faulty.WritingQuery::new, "the snapshot's bytes, after the query item", "a query changes the state");
    }

    @Test
    void timersThatDiffer() {
        assertFinds(Faulty.RandomTimer::new, "the timers", CLOCK);
    }

    @Test
    void eventsThatDiffer() {
        assertFinds(Faulty.RandomEvent::new, "the events", CLOCK);
    }

    @Test
    void aDigestThatDiffersAfterARestore() {
        assertFinds(Faulty.StaleDigest::new, "the digest", "restore does not rebuild the digest");
    }

    @Test
    void aReplyThatIsChangedLater() {
        assertFinds(Faulty.ReusesItsReply::new, "the reply to the command before", "an array that it changes later");
    }

    @Test
    void whatOnlyAClusterShows() {
        assertFinds(Faulty.DiffersInACluster::new, "the snapshot's bytes, on member", "a replay does not repeat");
    }

    @Test
    void aFieldThatInstancesShare() {
        assertFinds(Faulty.SharesAField::new, "the reply", "share a static field");
    }

    @Test
    void anApplyThatThrows() {
        assertThatThrownBy(check(Faulty.Throws::new)::run)
                .hasMessageFindingMatch("(?s)command: \\+(\\w+)\n.*apply threw .*: no room for \\1\n")
                .hasMessageContaining("answer a bad command")
                .hasCauseInstanceOf(IllegalStateException.class);
    }

    @Test
    void aTimerThatThrowsAMonthLater() {
        assertThatThrownBy(check(Faulty.ThrowsInAMonth::new)::run).hasMessageContaining("command: +late");
    }

    @Test
    void aFaultAtAnEarlierVersionUnlessThatIsRetired() {
        MachineCheck<Words, byte[]> check =
                check(Faulty.ThrowsAtVersionOne::new).seeds(2).inThisJvmOnly();
        assertThatThrownBy(check::run).hasMessageContaining(", version 1\n").hasRootCauseMessage("too old");
        assertThat(check.oldestVersion(2).run().seeds()).isEqualTo(2);
    }

    @Test
    void aSeedAloneFailsAsItDidAmongOthers() {
        MachineCheck<Words, byte[]> check = check(Faulty.OmitsAField::new);
        assertThatThrownBy(check.seeds(5)::run)
                .satisfies(first -> assertThatThrownBy(check.seed(1)::run).hasMessage(first.getMessage()));
    }
}
