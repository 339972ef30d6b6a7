package io.hedgerow.internal.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.platform.LocalDisk;
import io.hedgerow.internal.wire.Encoder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IdentityTest {
    private static final Roster OURS = new Roster(List.of(new Roster.Founder("a", 1, "a:1")), 0, 1, 0);
    private static final Roster THEIRS = new Roster(List.of(new Roster.Founder("b", 3, "b:1")), 0, 1, 0);
    private static final Identity EMPTY = Identity.fresh("a", new Random(1));

    @Test
    void aRunningMemberKeepsItsStorageIdItsClusterAndItsPin() {
        Identity running = EMPTY.in(Phase.RUNNING, OURS);
        running.checkSuccessor(running.pinnedTo(2));
        assertViolates(running, Identity.fresh("a", new Random(2)).in(Phase.RUNNING, OURS));
        assertViolates(running, running.in(Phase.RUNNING, THEIRS));
        assertViolates(running.pinnedTo(2), running);
        assertViolates(running.with(Lineage.unknown(2)), running.with(Lineage.unknown(1)));
    }

    @Test
    void aFounderLeavesItsRosterOnlyByRenouncingIt() {
        Identity committed = EMPTY.in(Phase.COMMITTED, OURS);
        committed.checkSuccessor(committed.in(Phase.RENOUNCED, OURS));
        assertViolates(committed, EMPTY);
        assertViolates(committed, committed.in(Phase.COMMITTED, THEIRS));
    }

    @Test
    void anImpossibleCountOfStartsIsDamage(@TempDir Path dir) throws IOException {
        try (LocalDisk disk = LocalDisk.open(dir)) {
            EMPTY.with(Lineage.unknown(1L << 31)).save(disk);
            assertThatThrownBy(() -> Identity.load(disk, 2)).hasMessageContaining("damaged");
        }
    }

    private static void assertViolates(Identity before, Identity after) {
        assertThatThrownBy(() -> before.checkSuccessor(after)).isInstanceOf(InvariantViolation.class);
    }

    @Test
    void aFileThatCannotBeParsedGivesWayToItsCopy(@TempDir Path dir) throws IOException {
        try (LocalDisk disk = LocalDisk.open(dir)) {
            Identity identity = Identity.fresh("a", new Random(1));
            identity.save(disk);
            SmallFile.write(
                    disk, "identity", new Encoder().i32(0x48475249).i32(1).varint(Integer.MAX_VALUE));
            assertThat(Identity.load(disk, 1)).isEqualTo(identity);
        }
    }
}
