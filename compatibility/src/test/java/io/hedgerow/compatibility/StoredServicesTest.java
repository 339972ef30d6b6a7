package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Node;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.typed.TypedGroup;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What {@link ServicesRecording} stored keeps its meaning. */
class StoredServicesTest {
    private static final String ALL_CALLED = "called [saved held, logged held, saved pending, logged pending]";

    @TempDir
    Path dir;

    static List<Fixture> fixtures() throws IOException {
        return Fixture.ofLevelTwo("services");
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void timeTimersEventsKeysAndVersionsOutliveAPowerCut(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);

        try (Members members = new Members(dir, "a", "b", "c")) {
            members.start("b");
            Node c = members.start("c");
            TypedGroup<Agenda> future =
                    Agenda.TYPE.on(c.group(ServicesRecording.FUTURE).join());
            assertThat(future.query(new Agenda.Show()).join()).isEqualTo(lines("future.txt"));
            assertThat(c.cluster().formatLevel().join().current()).isEqualTo(2);
            // With a away, the group could not agree on it anew.
            assertThat(future.untyped().version().join()).isEqualTo(2);
            assertThat(ServicesRecording.STAGES)
                    .map(stage -> repeat(future, stage).join())
                    .isEqualTo(lines("future-replies.txt"));

            TypedGroup<Agenda> past =
                    Agenda.TYPE.on(c.group(ServicesRecording.PAST).join());
            List<String> events = follow(past);
            Members.soon().until(() -> events.size() >= 4);
            List<String> shown = past.query(new Agenda.Show()).join();
            assertThat(shown)
                    .containsAll(commandsIn(lines("past.txt")))
                    .endsWith("tallies [1, 0, 1, 1, 0, 1]", ALL_CALLED);
            assertThat(events).isEqualTo(callsIn(shown));
            assertThat(members.repairs()).isEmpty();
        }
    }

    /** In the simulator, whose clocks can be set to the time of the future group's timers. */
    @ParameterizedTest
    @MethodSource("fixtures")
    void aBackupHoldsThemToo(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);
        SimulatedCluster cluster = SimulatedCluster.withSeed(1)
                .members("new")
                .stateMachine("agenda", Agenda.TYPE)
                .build();
        SimulatedMember member = cluster.member("new");
        try (InputStream backup = Files.newInputStream(dir.resolve("backup"))) {
            member.restore(backup);
        }
        cluster.startAll();
        TypedGroup<Agenda> future = Agenda.TYPE.on(member.group(ServicesRecording.FUTURE));
        List<String> events = follow(future);

        assertThat(ServicesRecording.STAGES)
                .map(stage -> cluster.await(repeat(future, stage)))
                .isEqualTo(lines("future-replies.txt"));
        assertThat(cluster.await(future.query(new Agenda.Show()))).isEqualTo(lines("future.txt"));

        member.computer().timeOfDayError(ServicesRecording.INTO_THE_FUTURE.plusMinutes(90));
        cluster.runFor(Duration.ofSeconds(20));
        List<String> shown = cluster.await(future.query(new Agenda.Show()));
        assertThat(shown).endsWith("called [saved held, logged held, saved pending]");
        assertThat(events).isEqualTo(callsIn(shown));
    }

    private static CompletableFuture<String> repeat(TypedGroup<Agenda> agenda, String stage) {
        return agenda.submitOnce(stage, ServicesRecording.pending(stage));
    }

    private static List<String> follow(TypedGroup<Agenda> agenda) {
        List<String> events = new CopyOnWriteArrayList<>();
        agenda.subscribe(
                1,
                Agenda.Called.class,
                each -> events.add(each.position() + " " + each.event().name()));
        return events;
    }

    private static List<String> commandsIn(List<String> shown) {
        return shown.stream().filter(line -> Character.isDigit(line.charAt(0))).toList();
    }

    /** The position and name of each call. */
    private static List<String> callsIn(List<String> shown) {
        return shown.stream()
                .filter(line -> line.contains(" call "))
                .map(line -> line.replaceFirst(" .* call ", " "))
                .toList();
    }

    private List<String> lines(String file) throws IOException {
        return Files.readAllLines(dir.resolve(file));
    }
}
