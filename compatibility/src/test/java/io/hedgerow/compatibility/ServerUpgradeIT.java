package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.client.Keys;
import io.hedgerow.server.proto.HashKVRequest;
import io.hedgerow.server.proto.HashKVResponse;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.Member;
import io.hedgerow.server.proto.MemberAddRequest;
import io.hedgerow.server.proto.MemberAddResponse;
import io.hedgerow.server.proto.MemberListRequest;
import io.hedgerow.server.proto.MemberListResponse;
import io.hedgerow.server.proto.PutRequest;
import io.hedgerow.server.proto.PutResponse;
import io.hedgerow.server.proto.StatusRequest;
import io.hedgerow.server.proto.StatusResponse;
import io.hedgerow.server.proto.TxnRequest;
import io.hedgerow.server.proto.TxnResponse;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real {@code serve} processes of release 1.0.0 and of this one. {@link KeyWriters} says when a write has failed. */
@Tag("thorough")
class ServerUpgradeIT {
    private static final List<String> FOUNDERS = List.of("a", "b", "c");
    private static final String NEWCOMER = "d";

    private final Map<String, String> peerUrls = addresses("http://");
    private final Map<String, String> clientUrls = addresses("http://");
    private final Map<String, String> adminPorts = addresses("");
    private final Map<String, Program> members = new TreeMap<>();
    private Release previous;
    private KeyWriters writers;

    @TempDir
    Path dir;

    @AfterEach
    void stop() throws InterruptedException {
        members.values().forEach(Program::close);
        if (writers != null) writers.close();
    }

    @Test
    void membersUpgradeGoBackUpgradeAgainAndRaiseTheLevel(@TempDir Path scratch) throws Exception {
        previous = Release.previous(scratch);
        FOUNDERS.forEach(name -> launch(name, previous));
        FOUNDERS.forEach(this::awaitServing);
        writers = new KeyWriters(FOUNDERS.stream().collect(Collectors.toMap(name -> name, this::gateway)));
        writers.awaitWrites();

        restart(Release.CURRENT, "a", "b");
        assertTheRaiseWaitsForC();
        restart(Release.CURRENT, "c");
        snapshotEverywhere();
        restart(previous, "b", "c", "a");
        snapshotEverywhere();
        adminPorts.replaceAll((name, port) -> "none");
        restart(Release.CURRENT, "c", "a", "b");
        raise();
        assertThePreviousReleaseRefusesADirectory();
        assertOnlyThisReleaseIsAdmitted();

        Map<String, Long> acknowledged = writers.finish();
        for (String name : members.keySet()) {
            List<KeyValue> held =
                    new Keys(gateway(name)).get(KeyRange.ALL, 0, 0).getKvsList();
            assertThat(held).allMatch(entry -> entry.getValue().equals(entry.getKey()) && entry.getVersion() == 1);
            assertThat(held.stream()
                            .collect(
                                    Collectors.toMap(entry -> entry.getKey().toStringUtf8(), KeyValue::getModRevision)))
                    .as("the keys on %s", name)
                    .isEqualTo(acknowledged);
        }
    }

    @Test
    void beforeTheRaiseAWriteThatNeedsItIsRefusedWithTheCommand(@TempDir Path scratch) throws Exception {
        previous = Release.previous(scratch);
        FOUNDERS.forEach(name -> launch(name, name.equals("a") ? Release.CURRENT : previous));
        FOUNDERS.forEach(this::awaitServing);
        ByteString key = ByteString.copyFromUtf8("large");
        var put = PutRequest.newBuilder().setKey(key).setValue(ByteString.copyFrom(new byte[1 << 20]));
        gateway("a").call("kv/put", put.build(), PutResponse.getDefaultInstance());

        var txn = TxnRequest.newBuilder();
        txn.addSuccessBuilder().getRequestPutBuilder().setKey(ByteString.copyFromUtf8("refused"));
        for (int index = 0; index < 127; index++)
            txn.addSuccessBuilder().getRequestRangeBuilder().setKey(key);
        assertThatThrownBy(() -> gateway("a").call("kv/txn", txn.build(), TxnResponse.getDefaultInstance()))
                .hasMessageContaining("run 'hedgerow raise-level'");
        assertThat(new Keys(gateway("b")).get(KeyRange.ALL, 0, 0).getKvsList())
                .map(KeyValue::getKey)
                .containsExactly(key);
    }

    @Test
    void aStoreMovesToDiskThroughKillsAtEveryStage(@TempDir Path scratch) throws Exception {
        previous = Release.previous(scratch);
        FOUNDERS.forEach(name -> launch(name, previous));
        FOUNDERS.forEach(this::awaitServing);
        long filled = fill();
        int hash = hash("a", filled);
        snapshotEverywhere();
        writers = new KeyWriters(FOUNDERS.stream().collect(Collectors.toMap(name -> name, this::gateway)));

        for (String name : FOUNDERS) {
            writers.during(name, () -> {
                members.get(name).close();
                killWhileItRestores(name);
                // Once, the previous release takes the directory back as the kill left it.
                if (name.equals("a")) relaunch(name, previous);
                relaunch(name, Release.CURRENT);
            });
            writers.awaitWrites();
        }
        assertThat(members.get("a").errors()).contains("since members of release 1.0.0 keep the store on their heaps");
        assertThat(quota("a")).isLessThan(384 << 20);

        patiently().until(() -> page("a", "/metrics").contains("hedgerow_format_level_attainable 2.0"));
        writers.during("c", () -> {
            Program raising = raiseThrough("a");
            patiently().pollInterval(Duration.ofMillis(1)).until(() -> holds("c", "-files-"));
            members.get("c").close();
            raising.awaitSuccess();
            killWhileItRestores("c");
            relaunch("c", Release.CURRENT);
        });
        for (String name : FOUNDERS) {
            patiently().until(() -> holds(name, "-files-") && quota(name) == 2L << 30);
            writers.during(name, () -> relaunch(name, Release.CURRENT));
            writers.awaitWrites();
        }

        Map<String, Long> acknowledged = writers.finish();
        for (String name : FOUNDERS) {
            List<KeyValue> written = new Keys(gateway(name))
                    .get(new KeyRange(Bytes.of("0"), Bytes.of(":")), 0, 0)
                    .getKvsList();
            assertThat(written.stream()
                            .collect(
                                    Collectors.toMap(entry -> entry.getKey().toStringUtf8(), KeyValue::getModRevision)))
                    .as("the keys on %s", name)
                    .isEqualTo(acknowledged);
            assertThat(hash(name, filled)).isEqualTo(hash);
        }
    }

    /** Writes some tens of megabytes with history, enough for a restore to take a while, and returns the revision. */
    private long fill() throws IOException {
        long revision = 0;
        for (int batch = 0; batch < 300; batch++) {
            var txn = TxnRequest.newBuilder();
            for (int index = 0; index < 128; index++) {
                txn.addSuccessBuilder()
                        .getRequestPutBuilder()
                        .setKey(ByteString.copyFromUtf8("old/" + batch % 250 + "/" + index))
                        .setValue(
                                ByteString.copyFromUtf8(Integer.toString(batch).repeat(200)));
            }
            revision = gateway("a")
                    .call("kv/txn", txn.build(), TxnResponse.getDefaultInstance())
                    .getHeader()
                    .getRevision();
        }
        return revision;
    }

    /** A start empties the work folder and opens the engine there, before it reads the store in. */
    private void killWhileItRestores(String name) {
        FileTime launched = FileTime.from(Instant.now());
        Program member = launch(name, Release.CURRENT);
        patiently().pollInterval(Duration.ofMillis(5)).ignoreExceptions().until(() -> {
            try (Stream<Path> files = Files.walk(dir.resolve(name))) {
                for (Path file : files.filter(
                                each -> each.getParent().toString().contains("-work-"))
                        .toList()) {
                    if (Files.getLastModifiedTime(file).compareTo(launched) > 0) return true;
                }
                return false;
            }
        });
        member.close();
    }

    private void relaunch(String name, Release release) {
        members.get(name).close();
        launch(name, release);
        awaitServing(name);
    }

    private boolean holds(String member, String partOfName) throws IOException {
        try (Stream<Path> files = Files.list(dir.resolve(member))) {
            return files.anyMatch(file -> file.getFileName().toString().contains(partOfName));
        }
    }

    private int hash(String member, long revision) throws IOException {
        return gateway(member)
                .call(
                        "maintenance/hashkv",
                        HashKVRequest.newBuilder().setRevision(revision).build(),
                        HashKVResponse.getDefaultInstance())
                .getHash();
    }

    private long quota(String member) throws IOException {
        return gateway(member)
                .call("maintenance/status", StatusRequest.getDefaultInstance(), StatusResponse.getDefaultInstance())
                .getDbSizeQuota();
    }

    private void assertTheRaiseWaitsForC() throws IOException {
        assertThat(page("a", "/status.json")).contains("\"current\":1,\"attainable\":1", "'c' runs an older release");
        Map<String, String> refusals = Map.of("a", "'c' runs an older release", "c", "asked runs an older release");
        refusals.forEach((asked, why) -> {
            Program early = raiseThrough(asked);
            assertThat(early.awaitExit()).isOne();
            assertThat(early.errors()).contains(why);
        });
    }

    private void raise() {
        patiently()
                .untilAsserted(() -> assertThat(page("a", "/metrics"))
                        .contains("hedgerow_format_level 1.0", "hedgerow_format_level_attainable 2.0"));
        assertThat(raiseThrough("a", "--dry-run").awaitSuccess()).contains("The format level is 1", "raises it to 2");
        assertThat(raiseThrough("a").awaitSuccess()).contains("Raised the format level from 1 to 2");
        for (String name : FOUNDERS)
            patiently().until(() -> page(name, "/metrics").contains("hedgerow_format_level 2.0"));
        writers.awaitWrites();
    }

    private void assertThePreviousReleaseRefusesADirectory() {
        writers.during("c", () -> {
            shutDown("c");
            Program refused = launch("c", previous);
            assertThat(refused.awaitExit()).isOne();
            assertThat(refused.errors())
                    .containsPattern("identity.* has format 2.*Nothing was changed; run the release that wrote it");
            launch("c", Release.CURRENT);
            awaitServing("c");
        });
    }

    private void assertOnlyThisReleaseIsAdmitted() throws IOException {
        var addition = MemberAddRequest.newBuilder().addPeerURLs(peerUrls.get(NEWCOMER));
        gateway("a").call("cluster/member/add", addition.build(), MemberAddResponse.getDefaultInstance());
        launch(NEWCOMER, previous).awaitText("speaks versions 2 to 2 of the peer protocol");
        var listing = MemberListRequest.newBuilder().setLinearizable(true);
        assertThat(gateway("a")
                        .call("cluster/member/list", listing.build(), MemberListResponse.getDefaultInstance())
                        .getMembersList())
                .map(Member::getName)
                .containsExactly("a", "b", "c", "");

        shutDown(NEWCOMER);
        launch(NEWCOMER, Release.CURRENT);
        awaitServing(NEWCOMER);
        writers.awaitWrites();
    }

    /** One at a time. The others write on while each is away, so that it has to catch up. */
    private void restart(Release release, String... names) {
        for (String name : names) {
            writers.during(name, () -> {
                shutDown(name);
                writers.awaitWrites();
                launch(name, release);
                awaitServing(name);
            });
            writers.awaitWrites();
        }
    }

    /** So that each release must read the other's snapshots, and not only its log. */
    private void snapshotEverywhere() throws IOException {
        for (String name : FOUNDERS) {
            try (Client client = Hedgerow.client(adminPorts.get(name))
                    .findMembers(false)
                    .callTimeout(Duration.ofMinutes(1))
                    .start()) {
                assertThat(client.group("etcd").join().snapshot().join()).isPositive();
            }
        }
    }

    private Program launch(String name, Release release) {
        boolean founder = FOUNDERS.contains(name);
        String cluster = (founder ? FOUNDERS : peerUrls.keySet())
                .stream().map(each -> each + "=" + peerUrls.get(each)).collect(Collectors.joining(","));
        Program process = release.hedgerow(
                dir,
                "serve",
                "--name=" + name,
                "--data-dir=" + name,
                "--initial-cluster=" + cluster,
                "--initial-cluster-state=" + (founder ? "new" : "existing"),
                "--listen-peer-urls=" + peerUrls.get(name),
                "--listen-client-urls=" + clientUrls.get(name),
                "--listen-admin-addr=" + adminPorts.get(name));
        members.put(name, process);
        return process;
    }

    private void shutDown(String name) {
        members.get(name).signal("TERM");
        members.get(name).awaitExit();
    }

    /** As an operator would, by {@code /readyz}. */
    private void awaitServing(String name) {
        try {
            patiently().failFast(() -> !members.get(name).isAlive()).until(() -> page(name, "/readyz") != null);
        } catch (RuntimeException failure) {
            throw new AssertionError(name + " does not serve.\n" + members, failure);
        }
    }

    private Program raiseThrough(String member, String... flags) {
        Stream<String> command = Stream.of("raise-level", "--endpoints", clientUrls.get(member));
        return Release.CURRENT.hedgerow(
                dir, Stream.concat(command, Stream.of(flags)).toArray(String[]::new));
    }

    private String page(String member, String path) throws IOException {
        var connection = URI.create(clientUrls.get(member) + path).toURL().openConnection(Proxy.NO_PROXY);
        connection.setReadTimeout(30_000);
        try (InputStream in = connection.getInputStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private Gateway gateway(String member) {
        try {
            return new Gateway(List.of(clientUrls.get(member)), null, null, null);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    private static ConditionFactory patiently() {
        return await().atMost(Duration.ofSeconds(90)).ignoreExceptionsInstanceOf(IOException.class);
    }

    private static Map<String, String> addresses(String scheme) {
        Map<String, String> byMember = new TreeMap<>();
        Stream.concat(FOUNDERS.stream(), Stream.of(NEWCOMER))
                .forEach(name -> byMember.put(name, scheme + "127.0.0.1:" + FreePorts.next()));
        return byMember;
    }
}
