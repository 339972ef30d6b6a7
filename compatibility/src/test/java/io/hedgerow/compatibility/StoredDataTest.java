package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.server.client.FileImport;
import io.hedgerow.server.client.Gateway;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What each release stored opens whole. {@link RecordFixtures} says what is in it. */
class StoredDataTest {
    private static final String PROTOCOLS = "io.hedgerow.compatibility.Fixture#ofEachProtocol";

    @TempDir
    Path dir;

    static List<Fixture> servers() throws IOException {
        return Fixture.named("server");
    }

    static List<Fixture> copies() throws IOException {
        return Fixture.ofLevelTwo("quepaxa");
    }

    static List<Fixture> troubled() throws IOException {
        return Fixture.ofLevelTwo("troubled");
    }

    /** Without a, the last command is known only from votes, so it is lost unless those are understood. */
    @ParameterizedTest
    @MethodSource(PROTOCOLS)
    void dataDirectoriesOpenAfterAPowerCut(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);
        List<String> acknowledged = Files.readAllLines(dir.resolve("acknowledged.txt"));

        try (Members members = new Members(dir, "a", "b", "c")) {
            members.start("b");
            Node c = members.start("c");
            Group group = c.group(Members.GROUP).join();
            assertThat(Diary.read(group, Consistency.LINEARIZABLE)).isEqualTo(acknowledged);
            assertThat(Diary.read(group.machine("notes"), Consistency.LINEARIZABLE))
                    .containsExactly("1 a note");
            assertThat(group.status().join().protocol()).isEqualTo(Protocol.named(fixture.name()));
            assertThat(group.master().current()).isPresent();
            assertThat(c.groups()).containsExactly(Members.GROUP);
            assertThat(c.cluster().freshMembers().join()).map(Member::name).containsExactly("a", "b", "c");

            String added = Diary.write(group, "after the upgrade");
            Group onA = members.start("a").group(Members.GROUP).join();
            assertThat(Diary.read(onA, Consistency.LINEARIZABLE))
                    .startsWith(acknowledged.toArray(String[]::new))
                    .endsWith(added);
            assertThat(members.events).isNotEmpty().noneMatch(event -> event.startsWith("repair."));
        }
    }

    /** The members notice that their files are copies, and go on once all of them are up. */
    @ParameterizedTest
    @MethodSource("copies")
    void dataDirectoriesOpenOnNewDisks(Fixture fixture) throws IOException {
        fixture.unpackAsACopy(dir);

        try (Members members = new Members(dir, "a", "b", "c")) {
            members.start("a");
            members.start("b");
            assertThat(Diary.read(members.start("c").group(Members.GROUP).join(), Consistency.LINEARIZABLE))
                    .isEqualTo(Files.readAllLines(dir.resolve("acknowledged.txt")));
            assertThat(members.repairs()).contains("repair.copied");
        }
    }

    /** Only their notes tell the members that they never applied it, without which the skip is refused. */
    @ParameterizedTest
    @MethodSource("troubled")
    void aCommandThatHaltedItsGroupCanBeSkipped(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);
        assertThat(Fixture.filesUnder(dir)).anyMatch(file -> file.toString().endsWith("-halt"));

        try (Members members = new Members(dir, "a", "b", "c")) {
            members.start("c");
            members.start("b");
            Node a = members.start("a");
            Members.soon()
                    .ignoreExceptions()
                    .untilAsserted(
                            () -> a.skipCommand(TroubleRecording.POISONED, 1).join());
            Members.soon()
                    .ignoreExceptions()
                    .until(() -> Diary.write(a.group(TroubleRecording.POISONED).join(), "on"), "usual"::equals);
        }
    }

    @ParameterizedTest
    @MethodSource(PROTOCOLS)
    void aBackupFoundsACluster(Fixture fixture) throws IOException {
        fixture.restoreInto(dir, "new");

        assertFounds("new", fixture);
    }

    @ParameterizedTest
    @MethodSource(PROTOCOLS)
    void aDirectoryThatWasRestoredAndNeverStartedFoundsACluster(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);

        assertFounds("restored", fixture);
    }

    private void assertFounds(String name, Fixture fixture) throws IOException {
        try (Members members = new Members(dir, name)) {
            Group group = members.start(name).group(Members.GROUP).join();
            assertThat(Diary.read(group, Consistency.LINEARIZABLE))
                    .isEqualTo(Files.readAllLines(dir.resolve("final.txt")));
            assertThat(group.status().join().protocol()).isEqualTo(Protocol.named(fixture.name()));
        }
    }

    @ParameterizedTest
    @MethodSource("servers")
    void aServerKeepsItsKeysLeasesAndHistory(Fixture fixture) throws Exception {
        fixture.unpackInto(dir);

        try (SoloServer server = new SoloServer(dir.resolve("data"))) {
            server.store.view(Consistency.LINEARIZABLE).join();
            assertThat(server.contents()).isEqualTo(Files.readAllLines(dir.resolve("contents.txt")));
            assertThat(server.history()).isEqualTo(Files.readAllLines(dir.resolve("history.txt")));
            assertThat(server.ageOfLease(ServerRecording.LOADED_LEASE))
                    .isBetween(Duration.ofSeconds(30), Duration.ofMinutes(3));
            if (!fixture.hasLevelTwo()) return;
            assertHasTheAccounts(server);
            assertThat(AccountsRecording.describeTokens(server.store.localAccounts()))
                    .isEqualTo(Files.readAllLines(dir.resolve("tokens.txt")));
        }
    }

    @ParameterizedTest
    @MethodSource("servers")
    void whatEtcdctlSavedFillsANewServer(Fixture fixture) throws Exception {
        fixture.unpackInto(dir);

        try (SoloServer server = new SoloServer(dir.resolve("new"))) {
            new FileImport(dir.resolve("keys.db"))
                    .into(new Gateway(List.of(server.url), null, null, null), OptionalLong.of(0));
            assertThat(server.contents()).isEqualTo(Files.readAllLines(dir.resolve("contents.txt")));
            if (fixture.hasLevelTwo()) assertHasTheAccounts(server);
        }
    }

    private void assertHasTheAccounts(SoloServer server) throws IOException {
        assertThat(AccountsRecording.describe(server.store.localAccounts()))
                .isEqualTo(Files.readAllLines(dir.resolve("accounts.txt")))
                .contains("enabled true", "role saved role WRITE 'write' to ''");
    }
}
