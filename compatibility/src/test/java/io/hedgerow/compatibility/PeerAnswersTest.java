package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.api.Result;
import io.hedgerow.internal.group.base.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A member that hears what its like heard at level 2 answers as that one did. */
class PeerAnswersTest {
    private static final long RELAY = 0;

    @TempDir
    Path dir;

    /** A case names a member, a group's id, the answer, and the messages that would let the member go on without it. */
    static List<Arguments> answers() throws IOException {
        List<Arguments> cases = new ArrayList<>();
        Set<Message> grants = Set.of(Message.GRANT, Message.WITNESS_GRANT);
        for (Fixture fixture : Fixture.ofLevelTwo("witness")) {
            cases.add(Arguments.of(fixture, "b", 2, Message.ROLL_ANSWER, grants));
            cases.add(Arguments.of(fixture, "a", 2, Message.ASK_WITNESS, grants));
            cases.add(Arguments.of(fixture, "w", 2, Message.WITNESS_GRANT, Set.of()));
            cases.add(Arguments.of(fixture, "a", 2, Message.GRANT, Set.of(Message.GRANT)));
            cases.add(Arguments.of(fixture, "b", 2, Message.GRANT, Set.of(Message.WITNESS_GRANT)));
        }
        for (Fixture fixture : Fixture.ofLevelTwo("troubled")) {
            cases.add(Arguments.of(fixture, "b", 1, Message.SKIP_ANSWER, Set.of()));
            cases.add(Arguments.of(fixture, "b", 2, Message.VERSIONS, Set.of()));
        }
        return cases;
    }

    static List<Fixture> placed() throws IOException {
        return Fixture.ofLevelTwo("placed");
    }

    @ParameterizedTest
    @MethodSource("answers")
    void aMemberSaysTheSame(Fixture fixture, String name, long id, Message answer, Set<Message> withheld)
            throws IOException {
        fixture.unpackInto(dir);
        List<String> expected = fullest(Overheard.saidBy(name, dir), id, answer);
        assertThat(expected).isNotEmpty();
        // Votes and decisions are about the batches of the recorded run, which this one does not make.
        PeerPlayback peers = new PeerPlayback(
                Overheard.heardBy(name, dir),
                frame -> withheld.stream().noneMatch(frame::is)
                        && !frame.is(Message.CORE)
                        && !frame.is(Message.DECISIONS));

        boolean witnessed = fixture.name().equals("witness");
        try (Members members = witnessed ? WitnessRecording.members(dir) : new Members(dir, "a", "b", "c")) {
            Node node = members.start(members.describe(name).transport(peers::on));
            if (witnessed && name.equals("a"))
                node.group(WitnessRecording.IDLE).thenCompose(group -> group.submit(new byte[1]));
            Members.soon().untilAsserted(() -> {
                peers.play();
                assertThat(fullest(peers.said(), id, answer)).containsAnyElementsOf(expected);
            });
            assertThat(peers.hangUps).hasValue(0);
        }
    }

    @ParameterizedTest
    @MethodSource("placed")
    void aLearnerTakesWhatIsPushed(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);
        List<String> expected = Files.readAllLines(dir.resolve("near-at-last.txt"));
        PeerPlayback peers = new PeerPlayback(
                Overheard.heardBy("d", dir), frame -> frame.kind() != PeerFrame.GROUP || frame.is(Message.PUSH));

        try (Members members = PlacementRecording.members(dir)) {
            Group group = members.start(members.describe("d").transport(peers::on))
                    .group("near")
                    .join();
            Members.soon().untilAsserted(() -> {
                peers.play();
                assertThat(Diary.read(group, Consistency.STALE)).isEqualTo(expected);
            });
            assertThat(peers.hangUps).hasValue(0);
        }
    }

    @ParameterizedTest
    @MethodSource("placed")
    void aReplicaAnswersWhatIsRelayed(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);
        String state = Files.readString(dir.resolve("moved.txt"));
        Predicate<PeerFrame> isRelayed = frame -> frame.kind() == PeerFrame.NODE && frame.subject() == RELAY;
        String holder = null;
        for (String name : List.of("d", "e", "h1")) {
            if (Overheard.saidBy(name, dir).stream().anyMatch(isRelayed.and(frame -> frame.holds(state))))
                holder = name;
        }
        List<List<PeerFrame>> heard = Overheard.heardBy(Objects.requireNonNull(holder), dir);
        PeerPlayback peers = new PeerPlayback(heard, isRelayed.negate());

        try (Members members = PlacementRecording.members(dir)) {
            Node node = members.start(members.describe(holder).transport(peers::on));
            CompletableFuture<Result> own =
                    node.group("moved").thenCompose(group -> group.query(new byte[0], Consistency.STALE));
            Members.soon().until(() -> {
                peers.play();
                return own.isDone();
            });
            peers.playOnce(isRelayed);
            Members.soon()
                    .untilAsserted(() -> assertThat(peers.said()).anyMatch(isRelayed.and(frame -> frame.holds(state))));
            assertThat(peers.hangUps).hasValue(0);
        }
    }

    /** A kind of message that no recording holds would be free to change unnoticed. */
    @Test
    void theRecordingsHoldEveryKindThatLevelTwoAdded() throws IOException {
        List<PeerFrame> frames = new ArrayList<>();
        for (Fixture fixture : Fixture.ofLevelTwo("witness", "troubled", "placed")) {
            Path folder = Files.createTempDirectory(dir, fixture.name());
            fixture.unpackAsACopy(folder);
            for (Path file : Fixture.filesUnder(folder)) {
                if (file.toString().contains("heard-by-")) frames.addAll(PeerFrame.allIn(Files.readAllBytes(file)));
            }
        }

        assertThat(Message.ALL.subList(Message.STATE_REPORT.ordinal(), Message.ALL.size()))
                .filteredOn(kind -> frames.stream().noneMatch(frame -> frame.is(kind)))
                .isEmpty();
        assertThat(frames).map(PeerFrame::kind).contains(PeerFrame.RECALL, PeerFrame.MARK, PeerFrame.NODE);
    }

    /** The longest messages of a kind, since a request that names no grant would show little. */
    private static List<String> fullest(List<PeerFrame> frames, long group, Message kind) {
        List<String> all = frames.stream()
                .filter(frame -> frame.is(kind) && frame.subject() == group)
                .map(PeerFrame::fields)
                .toList();
        int longest = all.stream().mapToInt(String::length).max().orElse(0);
        return all.stream().filter(fields -> fields.length() == longest).toList();
    }
}
