package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Protocol;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * One program runs as three processes on release 1.0.0 of the library and on this one, with its four protocols. A remote
 * client of each release writes throughout. None of their calls may fail, and each write must apply exactly once.
 */
@Tag("thorough")
class LibraryUpgradeIT {
    private static final List<String> MEMBERS = List.of("a", "b", "c");
    private static final int WRITES_PER_STEP = 60;

    private final Map<String, String> peerPorts = addresses();
    private final Map<String, String> clientPorts = addresses();
    private final Map<String, String> adminPorts = addresses();
    private final Map<String, Program> members = new TreeMap<>();
    private final List<Program> writers = new ArrayList<>();

    @TempDir
    Path dir;

    @AfterEach
    void stop() {
        writers.forEach(Program::close);
        members.values().forEach(Program::close);
    }

    @Test
    void membersUpgradeGoBackUpgradeAgainAndRaiseTheLevel(@TempDir Path scratch) throws Exception {
        Release previous = Release.previous(scratch);
        MEMBERS.forEach(name -> launch(name, previous));
        members.values().forEach(member -> member.awaitText(DiaryMember.CAUGHT_UP));
        writers.add(startWriter("old", previous));
        writers.add(startWriter("new", Release.CURRENT));
        awaitWrites();
        assertThat(ask(Release.CURRENT, "status").awaitSuccess()).contains("Release 1.0.0 gives none");

        restart(Release.CURRENT, "b");
        assertThat(ask(Release.CURRENT, "status").awaitSuccess())
                .contains("The format level is 1. It cannot be raised to 2 yet", "'a' runs an older release");
        Program early = ask(Release.CURRENT, "raise-level");
        assertThat(early.awaitExit()).isOne();
        assertThat(early.errors()).contains("'a' runs an older release");
        restart(Release.CURRENT, "a", "c");
        restart(previous, "a", "b", "c");
        restart(Release.CURRENT, "c", "b", "a");

        assertThat(ask(Release.CURRENT, "status").awaitSuccess()).contains("'hedgerow raise-level' raises it to 2");
        assertThat(ask(Release.CURRENT, "raise-level").awaitSuccess()).contains("Raised the format level from 1 to 2");
        awaitWrites();
        assertThat(ask(previous, "status").awaitSuccess()).contains("mencius");

        for (Program writer : writers) writer.feed(new byte[0]);
        List<String> acknowledged = writers.stream()
                .flatMap(writer -> writer.awaitSuccess().lines())
                .toList();
        for (String name : MEMBERS) assertHoldsExactly(name, acknowledged);
    }

    private void assertHoldsExactly(String member, List<String> acknowledged) throws IOException {
        try (Client client = Hedgerow.client(clientPorts.get(member))
                .findMembers(false)
                .callTimeout(Duration.ofMinutes(1))
                .start()) {
            for (Protocol protocol : DiaryMember.PROTOCOLS) {
                List<String> expected = acknowledged.stream()
                        .map(line -> line.split(" ", 2))
                        .filter(words -> words[0].equals(protocol.toString()))
                        .map(words -> words[1])
                        .sorted(Comparator.comparingLong(line -> Long.parseLong(line.split(" ")[0])))
                        .toList();
                assertThat(Diary.read(client.group(protocol.toString()).join(), Consistency.LINEARIZABLE))
                        .as("%s on %s", protocol, member)
                        .isNotEmpty()
                        .isEqualTo(expected);
            }
        }
    }

    /** One at a time. The others write on while each is away, so that it has to catch up. */
    private void restart(Release release, String... names) throws IOException {
        for (String name : names) {
            members.get(name).feed(new byte[0]).awaitSuccess();
            awaitWrites();
            launch(name, release).awaitText(DiaryMember.CAUGHT_UP);
        }
    }

    private Program launch(String name, Release release) {
        Stream<String> founders = MEMBERS.stream().map(founder -> founder + "=" + peerPorts.get(founder));
        String[] arguments = Stream.concat(Stream.of(name, clientPorts.get(name), adminPorts.get(name)), founders)
                .toArray(String[]::new);
        members.put(name, release.run(dir, DiaryMember.class, arguments));
        return members.get(name);
    }

    private Program startWriter(String name, Release release) {
        String[] arguments =
                Stream.concat(Stream.of(name), clientPorts.values().stream()).toArray(String[]::new);
        return release.run(dir, DiaryWriter.class, arguments);
    }

    private void awaitWrites() {
        for (Program writer : writers) {
            long wanted = writer.output().lines().count() + WRITES_PER_STEP;
            await().atMost(Duration.ofSeconds(90))
                    .until(() -> !writer.isAlive() || writer.output().lines().count() >= wanted);
            assertThat(writer.isAlive()).as("%s%n%s", writer, members).isTrue();
        }
    }

    private Program ask(Release release, String command) {
        return release.hedgerow(dir, command, "--endpoints", adminPorts.get("a"));
    }

    private static Map<String, String> addresses() {
        return MEMBERS.stream().collect(Collectors.toMap(name -> name, name -> "127.0.0.1:" + FreePorts.next()));
    }
}
