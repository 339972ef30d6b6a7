package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.server.client.FileImport;
import io.hedgerow.server.client.Gateway;
import java.io.IOException;
import java.io.InputStream;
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

    @ParameterizedTest
    @MethodSource(PROTOCOLS)
    void aBackupFoundsACluster(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);
        try (InputStream backup = Files.newInputStream(dir.resolve("backup"))) {
            Hedgerow.restore(backup, dir.resolve("new"));
        }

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
        }
    }
}
