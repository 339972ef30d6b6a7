package io.hedgerow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only real threads, files and sockets can show. */
class NodeTest {
    @TempDir
    Path root;

    @Test
    void commandsOfManyThreadsApplyOnceAndEachThreadsInOrder() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a", "b", "c").startAll()) {
            List<CompletableFuture<List<Long>>> threads = new ArrayList<>();
            for (String member : List.of("a", "a", "b", "b", "c", "c")) {
                Group group = cluster.ledger(member);
                threads.add(CompletableFuture.supplyAsync(
                        () -> IntStream.range(0, 2000).mapToObj(count -> group.submit(new byte[0])).toList().stream()
                                .map(result -> result.join().position())
                                .toList(),
                        task -> new Thread(task).start()));
            }
            TreeSet<Long> positions = new TreeSet<>();
            for (CompletableFuture<List<Long>> thread : threads) {
                assertThat(thread.join()).isSorted();
                positions.addAll(thread.join());
            }
            assertThat(positions).hasSize(12_000);
            assertThat(positions.last()).isEqualTo(12_000);
        }
    }

    @Test
    void aCallbackMayBlockOnAnotherCall() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a", "b")) {
            cluster.startAll();
            Group group = cluster.ledger("a");
            cluster.node("b").close();
            CompletableFuture<String> nested =
                    group.submit(new byte[] {'x'}).thenApply(first -> Ledger.write(group, "y"));
            cluster.start("b");
            assertThat(nested.get(20, TimeUnit.SECONDS)).isEqualTo("xy");
        }
    }

    @Test
    void closingEndsOpenCallsAndLeavesNoThread() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "closing", "other").startAll()) {
            Group group = cluster.ledger("closing");
            Ledger.write(group, "x");
            cluster.node("other").close();
            CompletableFuture<Result> query = group.query(new byte[0]);
            CompletableFuture<Result> command = group.submit(new byte[0]);
            group.status().join();
            group.status().join();

            Node node = cluster.node("closing");
            node.close();
            node.close();
            assertThat(node.stopped()).isCompleted();
            assertThat(reasonOf(query)).isEqualTo(Reason.STOPPED);
            assertThatThrownBy(command::join).hasCauseInstanceOf(OutcomeUnknownException.class);
            assertThat(reasonOf(group.submit(new byte[0]))).isEqualTo(Reason.STOPPED);
            assertThat(reasonOf(node.group("book"))).isEqualTo(Reason.STOPPED);
            await().until(() -> Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().contains("closing")));

            cluster.startAll();
            assertThat(Ledger.read(cluster.ledger("closing"))).isEqualTo("x");
        }
    }

    @Test
    void aNodeThatNeverMetItsPeersCloses() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a", "b")) {
            Node node = cluster.start("a");
            CompletableFuture<Group> waiting = node.createGroup("book", "ledger");
            node.close();
            assertThat(reasonOf(waiting)).isEqualTo(Reason.STOPPED);
            assertThat(reasonOf(node.ready())).isEqualTo(Reason.STOPPED);
            assertThat(Ledger.write(cluster.startAll().ledger("a"), "x")).isEqualTo("x");
        }
    }

    @Test
    void theLargestCommandIsStoredSentAndReplayedAndALargerOneRefused() throws Exception {
        int limit = 16 << 20;
        try (LocalCluster cluster = new LocalCluster(root, "a", "b", "c").with(node -> node.maxCommandBytes(limit))) {
            cluster.startAll();
            Group group = cluster.ledger("a");
            assertThat(reasonOf(group.submit(new byte[limit + 1]))).isEqualTo(Reason.TOO_LARGE);
            assertThat(group.submit(new byte[limit]).join().reply()).hasSize(limit);
            cluster.close();
            assertThat(cluster.startAll().ledger("c").query(new byte[0]).join().reply())
                    .hasSize(limit);
        }
    }

    @Test
    void garbageOnThePeerPortEndsOnlyThatConnection() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a").startAll()) {
            Group group = cluster.ledger("a");
            int port = Integer.parseInt(cluster.addresses.get("a").split(":")[1]);
            List<byte[]> garbage = List.of(
                    "GET / HTTP/1.1\r\n\r\n".getBytes(StandardCharsets.UTF_8),
                    new byte[] {-1, -1, -1, -1},
                    new byte[] {0, 0, 0, 1, 99},
                    new byte[] {0, 0, 0, 2, 3, 0},
                    new byte[] {0, 0, 0, 8, 0, 'H', 'G', 'R', 'P', 1, 1, 127});
            for (byte[] bytes : garbage) {
                try (Socket socket = new Socket("127.0.0.1", port)) {
                    // Shorter than the wait for a silent connection, so only a refusal ends it in time.
                    socket.setSoTimeout(3000);
                    socket.getOutputStream().write(bytes);
                    assertThat(socket.getInputStream().readAllBytes().length).isLessThan(1000);
                }
            }
            assertThat(Ledger.write(group, "x")).isEqualTo("x");
        }
    }

    @Test
    void aPortOrDirectoryThatIsTakenOrAnothersIsRefused() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a").startAll()) {
            Ledger.write(cluster.ledger("a"), "x");
            String taken = cluster.addresses.get("a");
            assertThatThrownBy(() ->
                            cluster.builder("b").founders(Map.of("b", taken)).start())
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining(taken);
            assertThat(cluster.directory("b")).isDirectoryNotContaining("glob:**/{identity,log-}*");
            NodeBuilder other = cluster.builder("b")
                    .dataDir(cluster.directory("a"))
                    .founders(Map.of("b", LocalCluster.freeAddress()));
            assertThatThrownBy(other::start).hasMessageContaining("in use");
            cluster.node("a").close();
            assertThatThrownBy(other::start).hasMessageContaining("belongs to the member 'a'");
            cluster.start("a");
            assertThat(Ledger.read(cluster.ledger("a"))).isEqualTo("x");
        }
    }

    @Test
    void oneDamagedIdentityFileIsMendedAndAnUnknownFormatRefusedUntouched() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a").startAll()) {
            Ledger.write(cluster.ledger("a"), "x");
            cluster.close();
            Path identity = cluster.directory("a").resolve("identity");
            Files.write(identity, new byte[40]);
            assertThat(Ledger.read(cluster.startAll().ledger("a"))).isEqualTo("x");
            cluster.close();

            ByteBuffer future = ByteBuffer.wrap(Files.readAllBytes(identity)).putInt(4, 3);
            CRC32C crc = new CRC32C();
            crc.update(future.array(), 0, future.capacity() - 4);
            Files.write(
                    identity,
                    future.putInt(future.capacity() - 4, (int) crc.getValue()).array());
            assertThatThrownBy(() -> cluster.start("a")).hasMessageContaining("has format 3");
            assertThat(identity).hasBinaryContent(future.array());
        }
    }

    @Test
    void aMemberThatLostItsWholeLogCastsNoVoteEvenAfterASecondRestart() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a", "b", "c").startAll()) {
            for (String member : cluster.addresses.keySet()) cluster.ledger(member);
            cluster.node("c").close();
            Ledger.write(cluster.ledger("a"), "x");
            cluster.close();
            try (var logs = Files.newDirectoryStream(cluster.directory("b"), "log-*")) {
                for (Path log : logs) Files.delete(log);
            }
            cluster.with(node -> node.callTimeout(Duration.ofSeconds(1)));
            cluster.start("c");
            for (int start = 0; start < 2; start++) {
                cluster.start("b");
                assertThatThrownBy(() -> Ledger.read(cluster.ledger("c"))).hasCauseInstanceOf(RejectedException.class);
                cluster.node("b").close();
            }
            cluster.with(node -> node).close();
            assertThat(Ledger.read(cluster.startAll().ledger("b"))).isEqualTo("x");
        }
    }

    @Test
    void aDirectoryPutBackFromAnOldCopyTakesNoEarlierCommandForItsOwn() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a", "b", "c").startAll()) {
            Ledger.write(cluster.ledger("c"), "x");
            cluster.node("c").close();
            Path copy = Files.createDirectory(root.resolve("copy"));
            try (var files = Files.newDirectoryStream(cluster.directory("c"))) {
                for (Path file : files) Files.copy(file, copy.resolve(file.getFileName()));
            }
            for (String word : List.of("y", "z")) {
                cluster.start("c");
                Ledger.write(cluster.ledger("c"), word);
                cluster.node("c").close();
            }

            cluster.start("c", cluster.builder("c").dataDir(copy).founders(cluster.addresses));

            Ledger.write(cluster.ledger("c"), "w");
            assertThat(Ledger.read(cluster.ledger("a"))).isEqualTo("xyzw");
        }
    }

    @Test
    void allAddressesMayChangeAtOnce() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a", "b", "c").startAll()) {
            Ledger.write(cluster.ledger("a"), "x");
            cluster.close();
            for (String name : cluster.addresses.keySet()) cluster.addresses.put(name, LocalCluster.freeAddress());
            assertThat(Ledger.write(cluster.startAll().ledger("b"), "y")).isEqualTo("xy");
            await().until(() -> cluster.node("c").cluster().members().stream()
                    .allMatch(member -> member.address().equals(cluster.addresses.get(member.name()))));
        }
    }

    @Test
    void aSecondNodeOfTheSameNameIsRefusedWhileTheFirstAnswers() throws Exception {
        try (LocalCluster cluster =
                new LocalCluster(root, "a", "b", "c").with(node -> node.replaceAfter(Duration.ofSeconds(2)))) {
            Ledger.write(cluster.startAll().ledger("a"), "x");
            Node twin = cluster.start(
                    "twin",
                    cluster.builder("c")
                            .dataDir(root.resolve("twin"))
                            .join(cluster.addresses)
                            .advertise(LocalCluster.freeAddress()));
            assertThatThrownBy(() -> twin.stopped().get(20, TimeUnit.SECONDS))
                    .hasMessageContaining("another node called 'c' is running");
            assertThat(Ledger.write(cluster.ledger("c"), "y")).isEqualTo("xy");
        }
    }

    @Test
    void aSoleFounderThatLostItsDiskFoundsNothingWhileItsOldClusterCalls() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a").startAll()) {
            String address = LocalCluster.freeAddress();
            cluster.node("a").cluster().add("b", address, Member.Role.VOTER).join();
            cluster.start("b", cluster.builder("b").join(cluster.addresses).listen(address))
                    .ready()
                    .join();
            cluster.node("a").close();
            Files.move(cluster.directory("a"), root.resolve("lost"), StandardCopyOption.ATOMIC_MOVE);
            Node empty = cluster.start("a");
            assertThatThrownBy(() -> empty.ready().get(3, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);
            assertThat(empty.cluster().id()).isZero();
        }
    }

    @Test
    void aNodeOfAnotherClusterIsReportedWithBothIdentities() throws Exception {
        PrintStream errors = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        try (LocalCluster ours = new LocalCluster(root.resolve("ours"), "a", "b").startAll();
                LocalCluster theirs = new LocalCluster(root.resolve("theirs"))) {
            Ledger.write(ours.ledger("b"), "x");
            ours.close();
            theirs.addresses.put("b", ours.addresses.get("b"));
            theirs.start("b").ready().join();
            System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));

            ours.start("a").ready().join();

            String both = "it is 'b' of cluster %x, and this is 'a' of cluster %x"
                    .formatted(
                            theirs.node("b").cluster().id(),
                            ours.node("a").cluster().id());
            await().until(() -> log.toString(StandardCharsets.UTF_8).contains(both));
            assertThat(theirs.node("b").groups()).isEmpty();
        } finally {
            System.setErr(errors);
        }
    }

    @Test
    void aCommandThatHaltsEveryReplicaCanBeSkipped() throws Exception {
        try (LocalCluster cluster = new LocalCluster(root, "a", "b", "c").startAll()) {
            Group group = cluster.ledger("a");
            Ledger.write(group, "x");
            assertThatThrownBy(() -> Ledger.write(group, "boom")).hasCauseInstanceOf(OutcomeUnknownException.class);
            GroupStatus status = group.status().join();
            assertThat(status.state()).isEqualTo(GroupStatus.State.HALTED);
            assertThat(status.detail()).contains("position 2").contains("ArithmeticException");
            assertThat(Ledger.write(
                            cluster.node("b").createGroup("other", "ledger").join(), "o"))
                    .isEqualTo("o");

            assertThat(reasonOf(cluster.node("a").skipCommand("book", 1))).isEqualTo(Reason.CONFLICT);
            cluster.node("a").skipCommand("book", 2).join();
            assertThat(Ledger.write(group, "y")).isEqualTo("xy");
            group.snapshot().join();
            cluster.close();
            cluster.startAll();
            for (String member : cluster.addresses.keySet())
                assertThat(Ledger.read(cluster.ledger(member))).isEqualTo("xy");
        }
    }

    private static Reason reasonOf(CompletableFuture<?> call) {
        Throwable failure = call.handle((result, thrown) -> thrown)
                .orTimeout(20, TimeUnit.SECONDS)
                .join();
        return ((RejectedException) (failure instanceof CompletionException ? failure.getCause() : failure)).reason();
    }
}
