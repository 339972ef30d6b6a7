package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The grant that {@link WitnessRecording} stored is still known, to the voters and to the witness. */
class StoredGrantsTest {
    private static final List<String> WRITTEN = List.of("1 in both sites", "2 in one site");

    @TempDir
    Path dir;

    static List<Fixture> fixtures() throws IOException {
        return Fixture.ofLevelTwo("witness");
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void theGrantedHalfGoesOnWithoutTheWitness(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);

        try (Members members = WitnessRecording.members(dir)) {
            members.start("b");
            Group group = members.start("a").group(WitnessRecording.GRANTED).join();
            assertThat(Diary.read(group, Consistency.LINEARIZABLE)).isEqualTo(WRITTEN);
            GroupStatus status = group.status().join();
            assertThat(status.state()).isEqualTo(GroupStatus.State.DEGRADED);
            assertThat(status.witness()).isEqualTo("w");
            assertThat(members.repairs()).isEmpty();
        }
    }

    /** The voters are away, so the grant can only have come from the witness's table. */
    @ParameterizedTest
    @MethodSource("fixtures")
    void theWitnessTellsTheOtherHalfOfIt(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);

        try (Members members = WitnessRecording.members(dir)) {
            members.start("w");
            members.start("c");
            Members.soon().until(() -> members.events.contains("witness.grant_learned"));
            assertThat(members.events).doesNotContain("witness.granted", "witness.renewed");
        }
    }
}
