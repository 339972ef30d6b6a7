package io.hedgerow.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.server.etcd.EtcdApi;
import io.hedgerow.server.http.RecordedExchange;
import io.hedgerow.server.memory.Memory;
import io.hedgerow.server.memory.Pool;
import io.hedgerow.server.rpc.GatewayCall;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a simulated member lets through to its log, and in which order. */
class AdmissionTest {
    private final Member member = new Member();
    private final Memory memory = Memory.ofHeap();
    private final EmbeddedChannel channel = new EmbeddedChannel();
    private EtcdApi api;

    @AfterEach
    void close() {
        channel.close();
    }

    @Test
    void aRenewalPassesABulkLoadThatHasUsedUpTheMemoryForRequests() throws IOException {
        api = GatewayFuzzTest.serve(member);
        call("lease/grant", "{\"ID\":1,\"TTL\":60}");
        String deletion = "{\"request_delete_range\":{\"key\":\"aw==\"}},";
        String heavy = "{\"success\":[" + deletion.repeat(127) + "{\"request_put\":{\"key\":\"cA==\"}}]}";
        List<RecordedExchange> load =
                Stream.generate(() -> send("kv/txn", heavy)).limit(300).toList();
        Pool.Share rest = memory.requests().open();
        assertThat(rest.tryTake(memory.requests().limit() - memory.requests().used()))
                .isTrue();
        assertThat(send("kv/put", "{\"key\":\"aw==\"}").body()).contains("too many requests");

        // The padding makes the request arrive whole, in the first of its two parts.
        RecordedExchange renewal = send("lease/keepalive", "{\"ID\":1}" + "\n".repeat(10));
        settle();

        assertThat(renewal.body()).contains("\"TTL\":\"60\"");
        assertThat(new ObjectMapper()
                        .readTree(renewal.body())
                        .at("/result/header/revision")
                        .asInt())
                .as("how much of the load had applied by then")
                .isBetween(1, 100);
        assertThat(load).allMatch(write -> write.status() == 200);
    }

    @Test
    void usersAndRolesWaitForTheSecondFormatLevel() throws IOException {
        member.level = Levels.FIRST;
        api = GatewayFuzzTest.serve(member);
        call("hedgerow/load/begin", "{}");

        assertThat(List.of(
                        call("auth/role/add", "{\"name\":\"r\"}"),
                        call("auth/enable", "{}"),
                        call(
                                "hedgerow/load/finish",
                                "{\"token\":1,\"revision\":5,\"auth\":{\"roles\":[{\"name\":\"cg==\"}]}}")))
                .allMatch(answer -> answer.contains("hedgerow raise-level"));
        assertThat(call("auth/authenticate", "{\"name\":\"root\"}"))
                .contains("etcdserver: authentication is not enabled");
        assertThat(call("hedgerow/load/finish", "{\"token\":1,\"revision\":5,\"auth\":{}}"))
                .contains("\"revision\":\"5\"");
    }

    private String call(String path, String body) {
        RecordedExchange exchange = send(path, body);
        settle();
        return exchange.body();
    }

    private RecordedExchange send(String path, String body) {
        RecordedExchange exchange = new RecordedExchange(channel, memory);
        exchange.post(opened -> GatewayCall.start(opened, api.at("/v3/" + path), 1 << 20), body.getBytes(UTF_8));
        return exchange;
    }

    private void settle() {
        for (int turn = 0; turn < 100; turn++) {
            channel.runPendingTasks();
            member.world.runFor(Duration.ofMillis(5));
        }
    }
}
