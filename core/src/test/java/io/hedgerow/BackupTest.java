package io.hedgerow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BackupTest {
    @TempDir
    Path root;

    @Test
    void aSurvivorsBackupFoundsANewClusterThatFormerMembersCannotEnter() throws Exception {
        try (LocalCluster old = new LocalCluster(root.resolve("old"), "a", "b", "c").startAll()) {
            Ledger.write(old.ledger("a"), "x");
            Ledger.write(old.ledger("a"), "y");
            old.node("a").createGroup("unused", "ledger").join();
            long oldId = old.node("a").cluster().id();
            old.node("b").close();
            old.node("c").close();
            ByteArrayOutputStream backup = new ByteArrayOutputStream();
            assertThat(old.node("a").backup(backup, Consistency.STALE)).isEqualTo(Map.of("book", 2L, "unused", 0L));
            old.node("a").close();

            try (LocalCluster next = new LocalCluster(root.resolve("next"))) {
                next.addresses.put("a", old.addresses.get("a"));
                next.addresses.put("b", old.addresses.get("b"));
                for (String name : next.addresses.keySet()) {
                    assertThat(restore(backup.toByteArray(), next.directory(name)))
                            .containsEntry("book", 2L);
                }
                next.start("a");
                old.start("c", old.builder("c").founders(old.addresses).callTimeout(Duration.ofSeconds(1)));
                // By the end of this call the former member has dialled, while the founding still waits for b.
                assertThatThrownBy(() -> Ledger.read(old.ledger("c"))).hasCauseInstanceOf(RejectedException.class);
                next.start("b");

                Result result = next.node("b")
                        .group("book")
                        .join()
                        .submit(new byte[] {'z'})
                        .join();
                assertThat(result.reply()).asString().isEqualTo("xyz");
                assertThat(result.position()).isEqualTo(3);
                assertThat(Ledger.write(next.node("a").group("unused").join(), "u"))
                        .isEqualTo("u");
                assertThat(next.node("a").cluster().id()).isNotEqualTo(oldId);
                assertThatThrownBy(() -> Ledger.read(old.ledger("c"))).hasCauseInstanceOf(RejectedException.class);

                String address = LocalCluster.freeAddress();
                next.node("a").cluster().add("d", address, Member.Role.VOTER).join();
                next.start("d", next.builder("d").join(next.addresses).listen(address));
                assertThat(Ledger.read(next.ledger("d"))).isEqualTo("xyz");
                next.node("a").close();
                next.start("a");
                assertThat(Ledger.read(next.ledger("a"))).isEqualTo("xyz");
            }
        }
    }

    @Test
    void foundersWithDifferentBackupsFoundNothing() throws Exception {
        try (LocalCluster next = new LocalCluster(root.resolve("next"), "a", "b")) {
            restore(backupOf("x"), next.directory("a"));
            restore(backupOf("y"), next.directory("b"));
            next.with(node -> node.callTimeout(Duration.ofSeconds(1))).startAll();
            assertThatThrownBy(() -> next.ledger("a")).hasCauseInstanceOf(RejectedException.class);
            assertThat(next.node("b").cluster().id()).isZero();
        }
    }

    @Test
    void aBadBackupOrAUsedDirectoryIsRefusedAndLeavesNothing() throws Exception {
        byte[] backup = backupOf("x");
        Path target = root.resolve("target");
        for (int offset = 0; offset < backup.length; offset += 7) {
            byte[] flipped = backup.clone();
            flipped[offset] ^= 0x10;
            assertThatThrownBy(() -> restore(flipped, target))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("cannot be restored");
        }
        assertThatThrownBy(() -> restore(Arrays.copyOf(backup, backup.length - 9), target))
                .hasMessageContaining("cut short");
        assertThat(target).isDirectoryNotContaining("glob:**/snapshot*");
        assertThatThrownBy(() -> restore(backup, root.resolve("x/a")))
                .hasMessageContaining("only into an empty directory");
        assertThat(restore(backup, target)).isEqualTo(Map.of("book", 1L));
    }

    static List<Protocol> protocols() {
        return "all".equals(System.getProperty("protocols"))
                ? List.of(Protocol.values())
                : List.of(Protocol.RAFT, Protocol.RABIA);
    }

    @ParameterizedTest
    @MethodSource("protocols")
    void aRestoredGroupKeepsItsProtocolItsSkipsAndItsMaster(Protocol protocol) throws Exception {
        ByteArrayOutputStream backup = new ByteArrayOutputStream();
        long token;
        try (LocalCluster old = new LocalCluster(root.resolve("old"), "a").startAll()) {
            Node node = old.node("a");
            Group group = node.createGroup("book", GroupOptions.of("ledger").withMaster(Duration.ofSeconds(1)))
                    .join();
            group.switchProtocol(protocol).join();
            assertThatThrownBy(() -> Ledger.write(group, "boom")).hasCauseInstanceOf(OutcomeUnknownException.class);
            node.skipCommand("book", 1).join();
            Ledger.write(group, "x");
            await().until(group.master()::isMine);
            token = group.master().current().orElseThrow().token();
            node.backup(backup, Consistency.LINEARIZABLE);
        }
        try (LocalCluster next = new LocalCluster(root.resolve("next"), "p", "q")) {
            for (String name : next.addresses.keySet()) restore(backup.toByteArray(), next.directory(name));
            Group group = next.startAll().ledger("p");

            assertThat(Ledger.write(group, "y")).isEqualTo("xy");
            assertThat(Ledger.read(next.ledger("q"))).isEqualTo("xy");
            assertThat(group.status().join().protocol()).isEqualTo(protocol);
            await().until(() -> group.master().current().isPresent());
            assertThat(group.master().current().orElseThrow().token()).isGreaterThan(token);
        }
    }

    @Test
    void aSnapshotThatWasDamagedAtRestIsTakenAgain() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a").startAll()) {
            Ledger.write(cluster.ledger("a"), "x");
            cluster.ledger("a").snapshot().join();
            try (var snapshots = Files.newDirectoryStream(cluster.directory("a"), "snapshot-1-*")) {
                Files.write(snapshots.iterator().next(), new byte[100]);
            }

            assertThat(cluster.node("a").backup(OutputStream.nullOutputStream(), Consistency.STALE))
                    .containsEntry("book", 1L);
        }
    }

    @Test
    void aMachineWhoseOwnDiskIsAheadOfASurvivorsLogIsNamed() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a").startAll()) {
            Ledger.write(cluster.ledger("a"), "x");
            cluster.close();
            NodeBuilder ahead = Hedgerow.node("a")
                    .dataDir(cluster.directory("a"))
                    .founders(cluster.addresses)
                    .stateMachine("ledger", () -> new Ledger(2));
            Node survivor = cluster.start("a", ahead.callTimeout(Duration.ofSeconds(1)));
            survivor.ready().join();

            assertThatThrownBy(() -> survivor.backup(OutputStream.nullOutputStream(), Consistency.STALE))
                    .hasMessageContaining("own disk is ahead of the log");
        }
    }

    private byte[] backupOf(String word) throws IOException {
        try (LocalCluster cluster = new LocalCluster(root.resolve(word), "a").startAll()) {
            Ledger.write(cluster.ledger("a"), word);
            ByteArrayOutputStream backup = new ByteArrayOutputStream();
            cluster.node("a").backup(backup, Consistency.LINEARIZABLE);
            return backup.toByteArray();
        }
    }

    private static Map<String, Long> restore(byte[] backup, Path directory) throws IOException {
        return Hedgerow.restore(new ByteArrayInputStream(backup), directory);
    }
}
