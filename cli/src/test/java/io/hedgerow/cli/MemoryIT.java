package io.hedgerow.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.cli.process.Jar;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.cli.process.SizedMember;
import io.hedgerow.kv.internal.Command;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.Txn;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real members on small heaps. */
class MemoryIT {
    private static final int MIB = 1 << 20;
    private static final String NO_SPACE = "database space exceeded";
    private static final Map<String, Object> EVERYTHING = Map.of("key", new byte[1], "range_end", new byte[1]);

    private Path dir;
    private SizedMember a;
    private SizedMember b;
    private SizedMember c;

    @BeforeEach
    void describe(@TempDir Path temporary) {
        dir = temporary;
        a = new SizedMember(dir, "a");
        b = new SizedMember(dir, "b");
        c = new SizedMember(dir, "c");
    }

    @AfterEach
    void stop() {
        List.of(a, b, c).forEach(SizedMember::close);
    }

    @Test
    void aTransactionThatAsksForGigabytesStopsNoMemberAndALogThatHoldsOneOpens() throws IOException {
        startCluster("-Xmx512m");
        put(a, 0, 17, MIB);
        List<Object> ops = new ArrayList<>(List.of(Map.of("request_put", Map.of("key", bytes("refused")))));
        ops.addAll(Collections.nCopies(127, Map.of("request_range", EVERYTHING)));
        assertThatThrownBy(() -> a.client.call("/v3/kv/txn", Map.of("success", ops)))
                .hasMessageContaining("reply would be too large");
        assertThat(count(b)).isEqualTo(17);

        // As a member of release 1.0.0 logs it, with no check. The session remembers its reply.
        List<Op> logged = new ArrayList<>(List.of(Put.of("logged", "yes")));
        logged.addAll(Collections.nCopies(127, Get.prefix("k")));
        byte[] command = Command.run(new Txn(List.of(), logged, List.of()), Long.MAX_VALUE)
                .bytes();
        try (Client admin = Hedgerow.client(a.adminAddress()).start()) {
            admin.group("etcd").join().submit(command).join();
        }
        c.close();
        c.launch("-Xmx96m").awaitServing();
        for (SizedMember member : List.of(a, b, c))
            assertThat(member.client.get("logged")).isEqualTo("yes");

        // One that asks for more than the store holds, but not beyond reason, is served.
        String range = "{\"request_range\":{\"key\":\"aw==\",\"range_end\":\"bA==\"}}";
        String txn = "{\"success\":[{\"request_put\":{\"key\":\"eA==\"}},"
                + String.join(",", Collections.nCopies(6, range)) + "]}";
        assertThat(valueBytes(c.stream("/v3/kv/txn", txn))).isEqualTo(6L * 17 * MIB);
    }

    @Test
    void aFullStoreLargerThanTheHeapIsListedAndEmptied() throws IOException {
        a.launch("-Xmx96m", "--quota-backend-bytes=160000000").awaitServing();
        put(a, 0, 100, 1_000_000);
        String listed = Program.etcdctl(dir, a.url(), "get", "--prefix", "k", "--print-value-only")
                .awaitSuccess();
        assertThat(listed.length()).isEqualTo(100 * 1_000_001);

        assertThatThrownBy(() -> put(a, 100, 256, 1_000_000)).hasMessageContaining(NO_SPACE);

        assertThat(a.client.call("/v3/maintenance/alarm", Map.of()).toString()).contains("NOSPACE");
        assertThat(a.page("/health")).startsWith("503").contains("NOSPACE");
        long keys = count(a);
        assertThat(keys).isBetween(150L, 160L);

        String deleteAll = "{\"key\":\"AA==\",\"range_end\":\"AA==\",\"prev_kv\":true}";
        assertThat(valueBytes(a.stream("/v3/kv/deleterange", deleteAll))).isEqualTo(keys * 1_000_000);
        assertThat(a.process().errors()).doesNotContain("OutOfMemory");
    }

    @Test
    void aHundredMebibytesReopenOnASmallerHeapAndAreListedHashedAndBackedUp() throws IOException {
        a.launch("-Xmx384m").awaitServing();
        put(a, 0, 100, MIB);
        String half = "{\"key\":\"%s\",\"range_end\":\"%s\"}".formatted(base64(key(0)), base64(key(50)));
        assertThat(valueBytes(a.stream("/v3/kv/range", half))).isEqualTo(50L * MIB);

        long hash = hash(a);
        a.close();

        assertThat(count(a.launch("-Xmx96m").awaitServing())).isEqualTo(100);
        assertThat(hash(a)).isEqualTo(hash);
        Program.etcdctl(dir, a.url(), "snapshot", "save", "keys.backup").awaitSuccess();
        assertThat(Files.size(dir.resolve("keys.backup"))).isGreaterThan(100L * MIB);
        assertThat(Jar.start(dir, List.of("-Xmx24m"), List.of("admin", "restore-keys", "--dry-run", "keys.backup"))
                        .awaitSuccess())
                .contains("holds 100 keys");
        String sorted = "{\"key\":\"AA==\",\"range_end\":\"AA==\",\"sort_order\":\"DESCEND\"}";
        assertThat(valueBytes(a.stream("/v3/kv/range", sorted))).isEqualTo(100L * MIB);
        assertThatThrownBy(() -> a.client.call(
                        "/v3/kv/range", Map.of("key", new byte[1], "range_end", new byte[1], "sort_target", "VALUE")))
                .hasMessageContaining("too many keys for this member's heap");
    }

    @Test
    void manyTinyKeysOpenOnTheSmallestHeapAndAreDeletedUnderWatch() throws IOException {
        String[] options = {"-Xmx96m", "--max-txn-ops=2000"};
        a.launch(options).awaitServing();
        // Their rows, and the events of their deletion, would each fill the heap.
        int keys = 286_000;
        for (int first = 0; first < keys; first += 2000) {
            List<?> puts = IntStream.range(first, first + 2000)
                    .mapToObj(index -> Map.of("request_put", Map.of("key", bytes(key(index)))))
                    .toList();
            a.client.call("/v3/kv/txn", Map.of("success", puts));
        }
        a.close();
        a.launch(options).awaitServing().client.put("large", "x".repeat(MIB));

        long revision = a.client
                .call("/v3/kv/deleterange", EVERYTHING)
                .at("/header/revision")
                .asLong();
        String watch =
                "{\"create_request\":{\"key\":\"AA==\",\"range_end\":\"AA==\",\"prev_kv\":true,\"start_revision\":"
                        + revision + "}}";
        try (JsonParser events = new JsonFactory().createParser(a.stream("/v3/watch", watch))) {
            for (int seen = 0; seen <= keys; ) {
                assertThat(events.nextToken())
                        .as("the token after %d events", seen)
                        .isNotNull();
                if (events.currentToken() == JsonToken.FIELD_NAME
                        && events.currentName().equals("prev_kv")) seen++;
            }
        }
        a.client.call("/v3/kv/compaction", Map.of("revision", revision));
        assertThat(a.page("/health")).as("%s", a).startsWith("200");
    }

    @Test
    void requestsThatStallJustShortOfTheirEndDoNotFillTheHeap() throws IOException {
        a.launch("-Xmx96m").awaitServing();
        byte[] request =
                bytes("POST /v3/kv/put HTTP/1.1\r\nHost: x\r\nContent-Length: 1000001\r\n\r\n" + " ".repeat(1_000_000));
        Map<SocketChannel, ByteBuffer> stalled = new HashMap<>();
        try {
            for (int index = 0; index < 200; index++) {
                SocketChannel channel = SocketChannel.open(new InetSocketAddress("127.0.0.1", a.port));
                stalled.put(channel, ByteBuffer.wrap(request));
                channel.configureBlocking(false);
            }
            await().pollInterval(Duration.ofMillis(20))
                    .during(Duration.ofSeconds(2))
                    .atMost(ServeCluster.PATIENCE)
                    .until(() -> {
                        stalled.forEach(MemoryIT::offer);
                        return true;
                    });
            assertThat(a.process().errors()).doesNotContain("OutOfMemory", "out of memory");
            await().atMost(ServeCluster.PATIENCE).ignoreExceptions().until(() -> put(a, 0, 1, MIB) > 0);
        } finally {
            for (SocketChannel channel : stalled.keySet()) channel.close();
        }
    }

    @Test
    @Tag("thorough")
    void aMemberOnASmallHeapCatchesUpFromACheckpoint() throws IOException {
        startCluster("-Xmx96m");
        put(a, 0, 48, MIB);
        assertThat(count(c)).isEqualTo(48);
        c.close();
        // Until the others' logs no longer reach back to where it stopped.
        for (int index = 0; index < 48 * 3; index++) {
            long revision = put(a, index % 48, index % 48 + 1, MIB);
            a.client.call("/v3/kv/compaction", Map.of("revision", revision));
        }
        c.launch("-Xmx96m").awaitServing();
        assertThat(c.page("/metrics")).contains("catch_up.snapshot");
        assertThat(hash(c)).isEqualTo(hash(a));
    }

    @Test
    @Tag("thorough")
    void aMemberWithTooSmallAHeapForTheLeasesStopsWithoutStoppingTheOthers() throws IOException {
        SizedMember.found(a, b, c);
        a.launch("-Xmx256m");
        b.launch("-Xmx256m");
        c.launch("-Xmx96m");
        List.of(a, b, c).forEach(SizedMember::awaitServing);
        loadLeases(a, 300_000);
        assertThat(c.process().awaitExit()).as("%s", c).isOne();
        assertThat(c.process().errors()).contains("'c' is out of memory");
        assertThat(a.page("/health")).startsWith("200");
    }

    @Test
    @Tag("thorough")
    void leasesAreRefusedBeforeTheyFillTheHeap() {
        a.launch("-Xmx96m").awaitServing();
        assertThatThrownBy(() -> loadLeases(a, 300_000)).as("%s", a).hasMessageContaining("no room for another lease");
        assertThatThrownBy(() -> a.client.call("/v3/lease/grant", Map.of("TTL", 60)))
                .hasMessageContaining("no room for another lease");
        assertThat(a.process().isAlive()).isTrue();
    }

    /** G1 gives each of these values two regions of a mebibyte. */
    @Test
    @Tag("thorough")
    void valuesThatTheCollectorHoldsBadlyDoNotFillTheHeap() throws IOException {
        a.launch("-Xmx256m", "-XX:-UseSerialGC", "-XX:+UseG1GC").awaitServing();
        put(a, 0, 300, MIB);
        assertThat(a.page("/readyz")).startsWith("200");
    }

    private static void loadLeases(SizedMember member, int count) throws IOException {
        long token = member.client
                .call("/v3/hedgerow/load/begin", Map.of())
                .get("token")
                .asLong();
        for (int first = 1; first <= count; first += 2000) {
            List<?> leases = IntStream.range(first, first + 2000)
                    .mapToObj(id -> Map.of("id", id, "millis", 3_600_000))
                    .toList();
            member.client.call("/v3/hedgerow/load/part", Map.of("token", token, "part", Map.of("leases", leases)));
        }
    }

    /** Sends as much of the rest as the member takes, which may also hang up. */
    private static void offer(SocketChannel channel, ByteBuffer rest) {
        try {
            channel.write(rest);
        } catch (IOException hungUp) {
            rest.position(rest.limit());
        }
    }

    private void startCluster(String heap) {
        SizedMember.found(a, b, c);
        List.of(a, b, c).forEach(member -> member.launch(heap));
        List.of(a, b, c).forEach(SizedMember::awaitServing);
    }

    /** Returns the last revision. */
    private static long put(SizedMember member, int from, int to, int valueBytes) throws IOException {
        byte[] value = bytes("x".repeat(valueBytes));
        long revision = 0;
        for (int index = from; index < to; index++) {
            revision = member.client
                    .call("/v3/kv/put", Map.of("key", bytes(key(index)), "value", value))
                    .at("/header/revision")
                    .asLong();
        }
        return revision;
    }

    private static long count(SizedMember member) throws IOException {
        return member.client
                .call("/v3/kv/range", Map.of("key", new byte[1], "range_end", new byte[1], "count_only", true))
                .path("count")
                .asLong();
    }

    private static long hash(SizedMember member) throws IOException {
        return member.client
                .call("/v3/maintenance/hashkv", Map.of())
                .get("hash")
                .asLong();
    }

    /** Reads a whole response, and adds up the lengths of the values in it. */
    private static long valueBytes(InputStream response) throws IOException {
        long total = 0;
        try (JsonParser tokens = new JsonFactory().createParser(response)) {
            while (tokens.nextToken() != null) {
                if (tokens.currentToken() == JsonToken.VALUE_STRING && "value".equals(tokens.currentName()))
                    total += tokens.getBinaryValue().length;
            }
        }
        return total;
    }

    private static String key(int index) {
        return "k" + (1_000_000 + index + "").substring(1);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(bytes(text));
    }
}
