package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What {@link PlacementRecording} stored opens whole. */
class StoredPlacementTest {
    @TempDir
    Path dir;

    static List<Fixture> fixtures() throws IOException {
        return Fixture.ofLevelTwo("placed", "placed-with-snapshots");
    }

    /** One host stays down, so that its zone and its replica are known only from what the others stored. */
    @ParameterizedTest
    @MethodSource("fixtures")
    void membersAndGroupsKeepTheirPlaces(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);

        try (Members members = PlacementRecording.members(dir)) {
            for (String name : List.of("h1", "e", "d", "c", "b")) members.start(name);
            Node a = members.start("a");
            assertHasEveryGroup(a);
            assertThat(a.cluster().freshMembers().join())
                    .map(member -> member.name() + " " + member.role() + " " + member.zone())
                    .containsExactlyInAnyOrder(
                            "a VOTER east",
                            "b VOTER east",
                            "c VOTER east",
                            "d VOTER west",
                            "e VOTER west",
                            "h1 HOST west",
                            "h2 HOST north");
            assertThat(PlacementRecording.describe(a.cluster().placements().join()))
                    .isEqualTo(Files.readAllLines(dir.resolve("placements.txt")));
            assertThat(a.group("moved").join().status().join().voters()).containsExactlyInAnyOrder("d", "e", "h1");
            assertThat(members.repairs()).isEmpty();
        }
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void aBackupKeepsTheGroupsAndTheirOptions(Fixture fixture) throws IOException {
        fixture.restoreInto(dir, "new");

        try (Members members = new Members(dir, "new")) {
            assertHasEveryGroup(members.start("new"));
        }
    }

    private void assertHasEveryGroup(Node node) throws IOException {
        for (String name : PlacementRecording.GROUPS.keySet()) {
            assertThat(Diary.read(node.group(name).join(), Consistency.LINEARIZABLE))
                    .isEqualTo(Files.readAllLines(dir.resolve(name + ".txt")))
                    .hasSize(6);
        }
        assertThat(node.cluster().placements().join())
                .map(each -> each.group() + " " + each.replicas() + " " + each.home())
                .contains("spread 3 ", "near 0 east", "moved 3 west");
        assertThatThrownBy(() -> node.group("quick")
                        .join()
                        .switchProtocol(Protocol.MENCIUS)
                        .join())
                .hasMessageContaining("commit quorum");
    }
}
