package io.hedgerow.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.Message;
import io.hedgerow.api.Cluster;
import io.hedgerow.api.Group;
import io.hedgerow.api.Protocol;
import io.hedgerow.server.auth.AuthSettings;
import io.hedgerow.server.etcd.Admission;
import io.hedgerow.server.etcd.ApiSettings;
import io.hedgerow.server.etcd.Backend;
import io.hedgerow.server.etcd.EtcdApi;
import io.hedgerow.server.http.RecordedExchange;
import io.hedgerow.server.rpc.GatewayCall;
import io.hedgerow.server.rpc.Json;
import io.hedgerow.server.snapshot.ScratchFile;
import io.hedgerow.spi.MetricsSink;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Requests to the gateway of a new member: each piece is a byte that chooses the path, and then the body. Every response
 * must be JSON, and none an internal error.
 */
class GatewayFuzzTest extends FuzzTarget {
    private static final int MAX_MESSAGE_BYTES = 2 << 20;
    private static final int INTERNAL = 13;
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final ApiSettings SETTINGS =
            new ApiSettings(1 << 20, 128, Duration.ofHours(1), List.of("http://a:2379"), "http", AuthSettings.DEFAULT);

    /** Calls that succeed in this order, with a blank line where a new member begins. */
    private static final String CONVERSATIONS = """
            lease/grant {"ID":1,"TTL":60}
            kv/put {"key":"aw==","value":"dg==","lease":1,"prev_kv":true}
            kv/put {"key":"aw==","ignore_value":true,"ignore_lease":true}
            kv/range {"key":"aw==","range_end":"AA==","limit":5,"revision":2,"sort_order":"DESCEND","sort_target":"MOD"}
            kv/range {"key":"aw==","serializable":true,"keys_only":true,"min_mod_revision":1,"max_create_revision":9}
            watch {"create_request":{"key":"aw==","start_revision":2,"filters":["NOPUT"],"prev_kv":true,"watch_id":3,\
            "fragment":true,"progress_notify":true}} {"progress_request":{}} {"cancel_request":{"watch_id":3}}
            kv/deleterange {"key":"aw==","range_end":"eg==","prev_kv":true}
            kv/compaction {"revision":3,"physical":true}

            kv/txn {"compare":[{"key":"aw==","target":"MOD","result":"LESS","mod_revision":4}],\
            "success":[{"request_txn":{"success":[{"request_put":{"key":"aw=="}},{"request_range":{"key":"aw=="}}]}}],\
            "failure":[{"request_delete_range":{"key":"aw=="}}]}

            lease/grant {"ID":1,"TTL":2}
            lease/keepalive {"ID":1} {"ID":2}
            lease/timetolive {"ID":1,"keys":true}
            lease/leases {}
            lock/lock {"name":"bA==","lease":1}
            lock/unlock {"key":"bC8x"}
            lease/revoke {"ID":1}

            lease/grant {"ID":1,"TTL":60}
            election/campaign {"name":"ZQ==","lease":1,"value":"dg=="}
            election/observe {"name":"ZQ=="}
            election/proclaim {"leader":{"name":"ZQ==","key":"ZS8x","rev":2,"lease":1},"value":"dw=="}
            election/leader {"name":"ZQ=="}
            election/resign {"leader":{"name":"ZQ==","key":"ZS8x","rev":2,"lease":1}}

            hedgerow/load/begin {}
            hedgerow/load/part {"token":1,"part":{"leases":[{"id":1,"millis":900}],\
            "entries":[{"key":"aw==","create_revision":2,"mod_revision":3,"version":2,"value":"dg==","lease":1}]}}
            hedgerow/load/finish {"token":1,"revision":7}
            kv/put {"key":"aw==","prev_kv":true}
            lease/timetolive {"ID":1}
            maintenance/snapshot {}

            auth/role/add {"name":"r"}
            auth/role/grant {"name":"r","perm":{"permType":"WRITE","key":"aw==","range_end":"AA=="}}
            auth/role/get {"role":"r"}
            auth/role/revoke {"role":"r","key":"aw==","range_end":"AA=="}
            auth/role/delete {"role":"r"}
            auth/status {}

            cluster/member/add {"peerURLs":["http://b:7000"],"isLearner":true}
            cluster/member/list {"linearizable":true}
            maintenance/alarm {"action":"ACTIVATE","memberID":1,"alarm":"NOSPACE"}
            maintenance/status {}
            maintenance/defragment {}
            """;

    /** The two hashes and the calls with passwords are missing, since they run on a real thread. */
    private static final List<String> PATHS = Stream.concat(
                    CONVERSATIONS.lines().filter(line -> !line.isEmpty()).map(line -> line.split(" ")[0]),
                    Stream.of(
                            "cluster/member/update",
                            "cluster/member/promote",
                            "cluster/member/remove",
                            "maintenance/transfer-leadership"))
            .distinct()
            .toList();

    @Override
    List<byte[]> makeSeeds() throws IOException {
        EtcdApi api = serve(new Member());
        List<byte[]> seeds = new ArrayList<>();
        for (String conversation : CONVERSATIONS.split("\n\n")) {
            List<byte[]> requests = new ArrayList<>();
            for (String line : conversation.split("\n")) {
                String[] call = line.split(" ");
                Message prototype = api.at("/v3/" + call[0]).request();
                String body = Stream.of(call)
                        .skip(1)
                        .map(text ->
                                Json.print(Json.parseRequest(text, prototype).orElseThrow()))
                        .collect(Collectors.joining());
                requests.add(request(call[0], body));
            }
            seeds.add(Pieces.join(requests));
        }
        return seeds;
    }

    @Override
    boolean feed(byte[] input) throws IOException {
        Member member = new Member();
        EtcdApi api = serve(member);
        EmbeddedChannel channel = new EmbeddedChannel();
        List<RecordedExchange> exchanges = new ArrayList<>();
        try {
            for (byte[] piece : Pieces.split(input)) {
                var method = api.at("/v3/" + Pieces.choose(List.of(piece), PATHS));
                RecordedExchange exchange = new RecordedExchange(channel);
                exchanges.add(exchange);
                byte[] body = Arrays.copyOfRange(piece, Math.min(1, piece.length), piece.length);
                exchange.post(opened -> GatewayCall.start(opened, method, MAX_MESSAGE_BYTES), body);
                for (int turn = 0; turn < 3; turn++) {
                    member.world.runFor(Duration.ofMillis(15));
                    channel.runPendingTasks();
                }
            }
        } finally {
            exchanges.forEach(RecordedExchange::hangUp);
            channel.close();
        }
        assertThat(logged()).doesNotContain("ERROR");
        for (RecordedExchange exchange : exchanges) {
            for (String line : exchange.body().lines().toList()) {
                JsonNode answer = JSON.readTree(line);
                assertThat(List.of(
                                answer.path("code").asInt(),
                                answer.at("/error/grpc_code").asInt()))
                        .as(line)
                        .doesNotContain(INTERNAL);
            }
        }
        return exchanges.stream().allMatch(exchange -> exchange.status() == 200);
    }

    private static byte[] request(String path, String body) {
        return ((char) PATHS.indexOf(path) + body).getBytes(UTF_8);
    }

    @Test
    void aFullDiskRefusesWritesAsEtcdDoesUntilThereIsRoom() throws IOException {
        Member member = new Member();
        Backend backend = backendOf(member);
        EtcdApi api = new EtcdApi(backend, MetricsSink.NONE);
        assertThat(put(member, api)).contains("\"revision\":\"2\"");

        member.disk().fill();
        var waiting = backend.store().put("large", "x".repeat(100_000));
        member.world.runFor(Duration.ofSeconds(1));
        member.world.await(backend.admission().refresh());
        assertThat(put(member, api)).contains("mvcc: database space exceeded");

        member.disk().freeSpace();
        member.world.runFor(Duration.ofSeconds(10));
        assertThat(member.world.await(waiting).revision()).isEqualTo(3);
        assertThat(put(member, api)).contains("\"revision\":\"4\"");
    }

    private static String put(Member member, EtcdApi api) {
        EmbeddedChannel channel = new EmbeddedChannel();
        RecordedExchange exchange = new RecordedExchange(channel);
        exchange.post(
                opened -> GatewayCall.start(opened, api.at("/v3/kv/put"), MAX_MESSAGE_BYTES),
                "{\"key\":\"aw==\"}".getBytes(UTF_8));
        channel.runPendingTasks();
        member.world.runFor(Duration.ofMillis(100));
        channel.runPendingTasks();
        channel.close();
        return exchange.body();
    }

    static EtcdApi serve(Member member) throws IOException {
        return new EtcdApi(backendOf(member), MetricsSink.NONE);
    }

    private static Backend backendOf(Member member) throws IOException {
        Group group = member.startAlone().create(Member.options(Protocol.QUEPAXA));
        Cluster cluster = member.node.cluster();
        long id = cluster.members().get(0).id();
        return new Backend(
                cluster,
                cluster.id(),
                id,
                group,
                member.open(group),
                new Admission(cluster, group, () -> true),
                Runnable::run,
                SETTINGS,
                ScratchFile.systemDirectory());
    }
}
