package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Node;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.Replica;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.testing.FreePorts;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A key-value group that comes back through {@code admin restore}, which is the library's restore. */
class RestoredRevisionTest {
    @TempDir
    Path dir;

    private final Map<String, String> addresses = new TreeMap<>();
    private final List<Member> running = new ArrayList<>();

    private record Member(Node node, Replica replica) {
        KeyValueStore open() {
            return replica.open(node.createGroup("store", "kv").join());
        }
    }

    @AfterEach
    void stop() {
        running.forEach(member -> member.node.close());
        running.forEach(member -> member.replica.close());
        running.clear();
    }

    @Test
    void eachRestoreGoesOnBeyondEveryRevisionThatWasSeenBefore() throws IOException {
        KeyValueStore old = start("old").get(0).open();
        old.put("key", "replaced").join();
        long saved = old.put("key", "saved").join().revision();
        KeyValue entry = old.get("key").join().orElseThrow();
        Path backup = backUp("backup");
        long seen = old.put("key", "lost").join().revision();

        for (String cluster : List.of("first", "second")) {
            stop();
            restore(backup, cluster);
            KeyValueStore store = start(cluster).get(0).open();
            assertThat(revisionOf(store)).isGreaterThan(seen);
            assertThat(store.get("key").join()).contains(entry);
            for (long from : List.of(saved, seen + 1)) {
                assertThatThrownBy(() -> store.watch(KeyRange.ALL, from).next().join())
                        .hasCause(new StoreException(StoreException.Reason.COMPACTED));
            }
            seen = store.put("key", "lost").join().revision();
        }
    }

    @Test
    void foundersThatRestoreAtDifferentTimesAgreeAlsoAfterRestartsAndSnapshots() throws IOException {
        start("old").get(0).open().put("key", "saved").join();
        Path backup = backUp("backup");
        stop();
        for (String name : List.of("a", "b")) restore(backup, name);

        long revision = start("a", "b").get(0).open().put("key", "new").join().revision();
        assertThat(revision).isGreaterThan(1_000_000_000);
        running.get(0).node.group("store").join().snapshot().join();
        stop();
        List<KeyValueStore> stores = start("a", "b").stream().map(Member::open).toList();
        assertThat(stores).map(RestoredRevisionTest::revisionOf).containsOnly(revision);
        assertThat(stores.get(1).localView().bytes())
                .isEqualTo(stores.get(0).localView().bytes());
    }

    @Test
    void aBumpIsExactAndZeroKeepsTheHistory() throws IOException {
        KeyValueStore old = start("old").get(0).open();
        long saved = old.put("key", "saved").join().revision();
        Path backup = backUp("backup");
        stop();

        restore(backup, "none", "--bump-revision", "0");
        KeyValueStore same = start("none").get(0).open();
        assertThat(revisionOf(same)).isEqualTo(saved);
        assertThat(same.watch(KeyRange.ALL, saved).next().join().events()).hasSize(1);
        stop();

        restore(backup, "some", "--bump-revision", "1000");
        assertThat(revisionOf(start("some").get(0).open())).isEqualTo(saved + 1000);
        Path again = backUp("again");
        stop();
        restore(again, "more", "--bump-revision", "10");
        assertThat(revisionOf(start("more").get(0).open())).isEqualTo(saved + 1010);
    }

    @Test
    void aStoreThatWasBackedUpBeforeItsFirstCommandMovesForwardToo() throws IOException {
        Member old = start("old").get(0);
        old.node.createGroup("store", "kv").join();
        Path backup = backUp("backup");
        long seen = old.open().put("key", "lost").join().revision();
        stop();
        restore(backup, "new");
        assertThat(revisionOf(start("new").get(0).open())).isGreaterThan(seen);
    }

    @Test
    void foundersWithDifferentBumpsFoundNothing() throws IOException {
        start("old").get(0).open().put("key", "saved").join();
        Path backup = backUp("backup");
        stop();
        restore(backup, "a");
        restore(backup, "b", "--bump-revision", "0");
        Node node = start("a", "b").get(0).node;
        await().during(Duration.ofSeconds(1)).until(() -> !node.ready().isDone());
    }

    private static long revisionOf(KeyValueStore store) {
        return store.view(Consistency.LINEARIZABLE).join().revision();
    }

    private List<Member> start(String... names) throws IOException {
        Map<String, String> founders = new TreeMap<>();
        for (String name : names)
            founders.put(name, addresses.computeIfAbsent(name, unused -> "127.0.0.1:" + FreePorts.next()));
        for (String name : names) {
            Replica replica = new Replica();
            Node node = Hedgerow.node(name)
                    .dataDir(dir.resolve(name))
                    .founders(founders)
                    .callTimeout(Duration.ofSeconds(60))
                    .stateMachine("kv", replica::newMachine)
                    .start();
            running.add(new Member(node, replica));
        }
        return running;
    }

    private Path backUp(String name) throws IOException {
        try (OutputStream out = Files.newOutputStream(dir.resolve(name))) {
            running.get(0).node.backup(out, Consistency.LINEARIZABLE);
        }
        return dir.resolve(name);
    }

    private void restore(Path backup, String member, String... flags) {
        StringWriter said = new StringWriter();
        String[] words = {
            "admin",
            "restore",
            backup.toString(),
            "--data-dir",
            dir.resolve(member).toString()
        };
        int exit = Main.commandLine()
                .setOut(new PrintWriter(said))
                .setErr(new PrintWriter(said))
                .execute(Stream.of(words, flags).flatMap(Stream::of).toArray(String[]::new));
        assertThat(exit).as(said.toString()).isZero();
    }
}
