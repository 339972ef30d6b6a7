package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.grpc.Metadata;
import io.hedgerow.server.dev.DevCluster;
import io.hedgerow.server.proto.CompactionRequest;
import io.hedgerow.server.proto.CompactionResponse;
import io.hedgerow.server.proto.DeleteRangeRequest;
import io.hedgerow.server.proto.DeleteRangeResponse;
import io.hedgerow.server.proto.Event;
import io.hedgerow.server.proto.WatchCancelRequest;
import io.hedgerow.server.proto.WatchCreateRequest;
import io.hedgerow.server.proto.WatchProgressRequest;
import io.hedgerow.server.proto.WatchRequest;
import io.hedgerow.server.proto.WatchResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the differential test cannot judge, because etcd 3.4 does it otherwise or at no fixed time. */
class WatchTest {
    private static final WatchRequest.Builder PROGRESS =
            WatchRequest.newBuilder().setProgressRequest(WatchProgressRequest.getDefaultInstance());

    private static Solo solo;

    @BeforeAll
    static void start(@TempDir Path dir) throws Exception {
        solo = new Solo(dir, "watch-progress-notify-interval", "100ms");
    }

    @AfterAll
    static void stop() {
        solo.close();
    }

    @Test
    void aStalledClientHindersNobodyAndIsToldOfCompactionWithoutAGap() {
        try (var stalled = solo.grpc.watch();
                var prompt = solo.grpc.watch()) {
            long next = stalled.send(create(on("flood"))).next().getHeader().getRevision() + 1;
            prompt.send(create(on("flood"))).next();
            long last = 0;
            for (int index = 0; index < 150; index++) {
                last = solo.grpc.put("flood", "x".repeat(200_000));
                assertThat(prompt.next().getEvents(0).getKv().getModRevision()).isEqualTo(last);
            }
            solo.grpc.call(
                    "etcdserverpb.KV/Compact",
                    CompactionRequest.newBuilder().setRevision(last).build(),
                    CompactionResponse.getDefaultInstance());

            WatchResponse response = stalled.next();
            for (; !response.getCanceled(); response = stalled.next()) {
                for (Event event : response.getEventsList())
                    assertThat(event.getKv().getModRevision()).isEqualTo(next++);
            }
            assertThat(response.getCompactRevision()).isEqualTo(last);
        }
    }

    @Test
    void progressIsReportedOnlyAfterEveryEarlierEvent() {
        long first = solo.grpc.put("backlog", "");
        for (int index = 0; index < 30; index++) solo.grpc.put("backlog", "x".repeat(200_000));
        long last = solo.grpc.put("elsewhere", "");
        try (var stream = solo.grpc.watch()) {
            stream.send(create(on("backlog").setStartRevision(first)))
                    .send(create(on("idle")))
                    .send(PROGRESS);
            int events = 0;
            WatchResponse response = stream.next();
            for (; response.getWatchId() != -1; response = stream.next()) events += response.getEventsCount();
            assertThat(events).isEqualTo(31);
            assertThat(response.getHeader().getRevision()).isEqualTo(last);

            long later = solo.grpc.put("idle", "");
            assertThat(stream.next().getEvents(0).getKv().getModRevision()).isEqualTo(later);
            WatchRequest.Builder cancel = WatchRequest.newBuilder()
                    .setCancelRequest(WatchCancelRequest.newBuilder().setWatchId(1));
            assertThat(stream.send(cancel).next()).matches(answer -> answer.getCanceled() && answer.getWatchId() == 1);
        }
    }

    @Test
    void anIdleWatchThatAsksGetsNotices() {
        try (var stream = solo.grpc.watch()) {
            stream.send(create(on("silent"))).next();
            stream.send(create(on("silent").setProgressNotify(true).setWatchId(7)))
                    .endRequests()
                    .next();
            long revision = solo.grpc.put("elsewhere", "");
            WatchResponse notice;
            do {
                notice = stream.next();
                assertThat(notice.getWatchId()).isEqualTo(7);
                assertThat(notice.getEventsList()).isEmpty();
            } while (notice.getHeader().getRevision() < revision);
        }
    }

    @Test
    void aLargeRevisionComesInFragments() {
        for (int index = 0; index < 3; index++) solo.grpc.put("part" + index, "x".repeat(1 << 20));
        try (var stream = solo.grpc.watch()) {
            stream.send(create(on("part")
                            .setRangeEnd(Grpc.bytes("paru"))
                            .setPrevKv(true)
                            .setFragment(true)))
                    .next();
            var delete = DeleteRangeRequest.newBuilder()
                    .setKey(Grpc.bytes("part"))
                    .setRangeEnd(Grpc.bytes("paru"))
                    .build();
            solo.grpc.call("etcdserverpb.KV/DeleteRange", delete, DeleteRangeResponse.getDefaultInstance());
            assertThat(List.of(stream.next(), stream.next(), stream.next()))
                    .allMatch(part -> part.getEventsCount() == 1)
                    .extracting(WatchResponse::getFragment)
                    .containsExactly(true, true, false);
        }
    }

    @Test
    @Tag("thorough")
    void aClientThatAsksIsToldWhenItsMemberIsCutOff(@TempDir Path dir) throws Exception {
        Metadata requireLeader = new Metadata();
        requireLeader.put(Metadata.Key.of("hasleader", Metadata.ASCII_STRING_MARSHALLER), "true");
        try (DevCluster cluster = DevCluster.start(dir, 0, Map.of());
                Grpc grpc = new Grpc(cluster.clientUrl("a").port())) {
            cluster.ready().get(60, TimeUnit.SECONDS);
            var stream = grpc.open("etcdserverpb.Watch/Watch", WatchResponse.getDefaultInstance(), requireLeader);
            stream.send(create(on("key"))).next();
            cluster.kill("b");
            cluster.kill("c");
            assertThatThrownBy(stream::next).hasMessage("UNAVAILABLE: etcdserver: no leader");

            cluster.revive("b");
            await().atMost(Duration.ofSeconds(60))
                    .ignoreExceptions()
                    .until(() -> grpc.open(
                                    "etcdserverpb.Watch/Watch", WatchResponse.getDefaultInstance(), requireLeader)
                            .send(create(on("key")))
                            .next()
                            .getCreated());
        }
    }

    private static WatchCreateRequest.Builder on(String key) {
        return WatchCreateRequest.newBuilder().setKey(Grpc.bytes(key));
    }

    private static WatchRequest.Builder create(WatchCreateRequest.Builder watch) {
        return WatchRequest.newBuilder().setCreateRequest(watch);
    }
}
