package io.hedgerow.lab.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Tuning;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.planner.internal.model.LibraryDefaults;
import java.lang.reflect.Field;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The planner's copies of the library's limits are still true. */
class LibraryDefaultsTest {
    @Test
    void settings() {
        assertThat(Limits.DEFAULT.maxBatchCommands()).isEqualTo(LibraryDefaults.BATCH_COMMANDS);
        assertThat(Limits.DEFAULT.maxBatchBytes()).isEqualTo(LibraryDefaults.BATCH_BYTES);
        assertThat(Limits.DEFAULT.memoryBytes()).isEqualTo(LibraryDefaults.MEMORY_BYTES);
        assertThat(Limits.DEFAULT.undecidedBytes()).isEqualTo(LibraryDefaults.UNDECIDED_BYTES);
        assertThat(Duration.ofNanos(Tuning.DEFAULT.electionTimeoutNanos()))
                .hasMillis(LibraryDefaults.ELECTION_TIMEOUT_MS);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            CALL_BYTES,          1,       group.intake.PendingCalls, CALL_OVERHEAD_BYTES
            WINDOW_BATCHES,      1,       group.propose.Window,      MAX_BATCHES
            NEAR_BATCHES,        1,       group.propose.Window,      NEAR_BATCHES
            MS_PER_BATCH,        1000000, group.propose.Window,      NANOS_PER_BATCH
            QUOTA_BYTES,         1,       group.propose.Window,      NEAR_BYTES
            MS_PER_QUOTA,        1000000, group.propose.Window,      NANOS_PER_NEAR_BYTES
            PAXOS_LEADER_BYTES,  1,       paxos.Leader,              WINDOW_BYTES
            RAFT_FOLLOWER_BYTES, 1,       raft.FollowerProgress,     WINDOW_BYTES
            MENCIUS_OWNER_BYTES, 1,       mencius.Owner,             MAX_OPEN_BYTES
            SPREAD_FROM_BYTES,   1,       quepaxa.BatchPool,         LARGE_BYTES
            ECHO_FROM_MS,        1000000, quepaxa.Echoes,            FAR_NANOS
            ECHO_VOTERS,         1,       quepaxa.Echoes,            MAX_VOTERS
            """)
    void constants(String copy, long unit, String owner, String original) throws ReflectiveOperationException {
        assertThat(unit * constant(LibraryDefaults.class, copy))
                .isEqualTo(constant(Class.forName("io.hedgerow.internal." + owner), original));
    }

    private static long constant(Class<?> owner, String name) throws ReflectiveOperationException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field.getLong(null);
    }
}
