package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.hedgerow.server.http.Ports;
import io.hedgerow.server.memory.Memory;
import io.hedgerow.server.proto.HealthCheckRequest;
import io.hedgerow.server.proto.HealthCheckResponse;
import io.hedgerow.server.proto.HealthCheckResponse.ServingStatus;
import io.hedgerow.server.proto.LeaseGrantRequest;
import io.hedgerow.server.proto.LeaseGrantResponse;
import io.hedgerow.server.proto.LockRequest;
import io.hedgerow.server.proto.LockResponse;
import io.hedgerow.server.proto.PutRequest;
import io.hedgerow.server.proto.PutResponse;
import io.hedgerow.server.proto.ServerReflectionRequest;
import io.hedgerow.server.proto.ServerReflectionResponse;
import io.hedgerow.server.proto.ServiceResponse;
import io.hedgerow.server.proto.WatchCreateRequest;
import io.hedgerow.server.proto.WatchRequest;
import io.hedgerow.server.rpc.GrpcCall;
import io.hedgerow.server.rpc.HealthService;
import io.hedgerow.server.rpc.Method;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a healthy member tells monitoring systems and gRPC's tools. */
class MonitoringTest {
    private static final String HANDLED = "grpc_server_handled_total";
    private static final String PUT = "grpc_method=\"Put\"";
    private static Solo solo;

    @BeforeAll
    static void start(@TempDir Path dir) throws Exception {
        solo = new Solo(dir);
        solo.grpc.put("first", "write");
    }

    @AfterAll
    static void stop() {
        solo.close();
    }

    @Test
    void promtoolFindsNoFaultButOneNameOfEtcds(@TempDir Path dir) throws Exception {
        String page = scrape().text();
        assertThat(page.lines().filter(line -> line.startsWith("# HELP ")))
                .allMatch(line -> line.strip().split(" ", -1).length > 4);
        try (Program lint = Program.start(dir, List.of(Program.find("promtool"), "check", "metrics"))) {
            lint.feed(page.getBytes(StandardCharsets.UTF_8)).awaitExit();
            assertThat(lint.errors().lines())
                    .singleElement()
                    .asString()
                    .startsWith("etcd_debugging_mvcc_keys_total non-counter");
        }
    }

    @Test
    void callsAreCountedByMethodAndCodeWithTheirBytes() throws Exception {
        Scraped before = scrape();
        long revision = solo.grpc.put("key", "x".repeat(10_000));
        solo.post("/v3/kv/put", "{}");
        solo.grpc.all();
        Scraped after = scrape();

        assertThat(after.sum("grpc_server_started_total", PUT))
                .isEqualTo(before.sum("grpc_server_started_total", PUT) + 2);
        assertThat(after.sum(HANDLED, PUT, "\"OK\"")).isEqualTo(before.sum(HANDLED, PUT, "\"OK\"") + 1);
        assertThat(after.sum(HANDLED, PUT, "\"InvalidArgument\"", "etcdserverpb.KV", "unary"))
                .isEqualTo(1);
        assertThat(after.sum("grpc_server_handling_seconds_count", PUT)).isEqualTo(after.sum(HANDLED, PUT));
        for (String way : List.of("received", "sent")) {
            String bytes = "etcd_network_client_grpc_" + way + "_bytes_total";
            assertThat(after.sum(bytes) - before.sum(bytes)).isGreaterThan(10_000);
        }
        assertThat(after.sum("etcd_debugging_mvcc_current_revision")).isEqualTo(revision);
        assertThat(after.sum("etcd_server_proposals_applied_total"))
                .isGreaterThan(before.sum("etcd_server_proposals_applied_total"));
        assertThat(after.sum("etcd_disk_wal_fsync_duration_seconds_count"))
                .isGreaterThan(before.sum("etcd_disk_wal_fsync_duration_seconds_count"));
        assertThat(after.sum("etcd_server_proposals_pending")).isZero();
        assertThat(after.sum("etcd_server_is_leader")).isOne();
    }

    @Test
    void aCallThatItsClientGivesUpIsCancelledOrOutOfTime() throws Exception {
        try (var watch = solo.grpc.watch()) {
            watch.send(WatchRequest.newBuilder()
                            .setCreateRequest(WatchCreateRequest.newBuilder().setKey(Grpc.bytes("k"))))
                    .next();
            assertThat(scrape().sum("grpc_server_started_total", "etcdserverpb.Watch", "bidi_stream"))
                    .isOne();
            assertThat(scrape().sum(HANDLED, "etcdserverpb.Watch")).isZero();
        }
        await().untilAsserted(() -> assertThat(scrape().sum(HANDLED, "etcdserverpb.Watch", "\"Canceled\""))
                .isOne());

        solo.grpc.call("v3lockpb.Lock/Lock", lockRequest(), LockResponse.getDefaultInstance());
        Metadata deadline = new Metadata();
        deadline.put(Metadata.Key.of("grpc-timeout", Metadata.ASCII_STRING_MARSHALLER), "50m");
        try (var waiting = solo.grpc.open("v3lockpb.Lock/Lock", LockResponse.getDefaultInstance(), deadline)) {
            waiting.send(lockRequest().toBuilder()).endRequests();
            assertThatThrownBy(waiting::next).isInstanceOf(StatusRuntimeException.class);
        }
        await().untilAsserted(() -> assertThat(scrape().sum(HANDLED, "v3lockpb.Lock", "\"DeadlineExceeded\""))
                .isOne());
    }

    @Test
    void noPathThatAClientMakesUpBecomesALabel() throws Exception {
        for (int index = 0; index < 5; index++) {
            String path = "madeup" + index + "/Method";
            solo.post("/v3/" + path, "{}");
            assertThatThrownBy(() ->
                            solo.grpc.call(path, PutRequest.getDefaultInstance(), PutResponse.getDefaultInstance()))
                    .hasMessageContaining("UNIMPLEMENTED");
        }
        assertThat(scrape().text()).doesNotContain("madeup");
        assertThat(scrape().sum(HANDLED, "grpc_method=\"unknown\"")).isEqualTo(10);
    }

    @Test
    void probesTakeEtcdsParametersAndPaths() throws Exception {
        assertThat(solo.get("/readyz?verbose&exclude=heap&exclude=disk_space&exclude=no_such_check"))
                .isEqualTo("200 [+]data_corruption ok\n[+]serializable_read ok\n[+]linearizable_read ok\nok\n");
        assertThat(solo.get("/livez?verbose")).isEqualTo("200 [+]serializable_read ok\nok\n");
        assertThat(solo.get("/readyz/data_corruption")).isEqualTo("200 ok\n");
        assertThat(solo.get("/readyz/non_learner?verbose=1")).isEqualTo("200 [+]non_learner ok\nok\n");
        assertThat(solo.get("/readyz/no_such_check")).startsWith("404");
    }

    @Test
    void theHealthServiceKnowsTheWholeServerOnly() {
        HealthCheckResponse prototype = HealthCheckResponse.getDefaultInstance();
        HealthCheckRequest.Builder other = HealthCheckRequest.newBuilder().setService("other");
        assertThat(solo.grpc
                        .call("grpc.health.v1.Health/Check", HealthCheckRequest.getDefaultInstance(), prototype)
                        .getStatus())
                .isEqualTo(ServingStatus.SERVING);
        assertThatThrownBy(() -> solo.grpc.call("grpc.health.v1.Health/Check", other.build(), prototype))
                .hasMessage("NOT_FOUND: unknown service");
        try (var whole = solo.grpc.open("grpc.health.v1.Health/Watch", prototype, new Metadata());
                var unknown = solo.grpc.open("grpc.health.v1.Health/Watch", prototype, new Metadata())) {
            assertThat(whole.send(HealthCheckRequest.newBuilder())
                            .endRequests()
                            .next()
                            .getStatus())
                    .isEqualTo(ServingStatus.SERVING);
            assertThat(unknown.send(other).endRequests().next().getStatus()).isEqualTo(ServingStatus.SERVICE_UNKNOWN);
        }
    }

    @Test
    void aWatchOfHealthIsToldOfAChange() throws Exception {
        AtomicBoolean serving = new AtomicBoolean(true);
        Method watch = new HealthService(() -> CompletableFuture.completedFuture(serving.get()))
                .methods()
                .get(1);
        int port = FreePorts.next();
        try (Ports ports = new Ports(Memory.ofHeap(), error -> {});
                Grpc grpc = new Grpc(port)) {
            ports.listen("127.0.0.1", port, null, exchange -> GrpcCall.start(exchange, watch, 100));
            var stream = grpc.open(watch.name(), HealthCheckResponse.getDefaultInstance(), new Metadata());
            assertThat(stream.send(HealthCheckRequest.newBuilder()).next().getStatus())
                    .isEqualTo(ServingStatus.SERVING);
            serving.set(false);
            assertThat(stream.next().getStatus()).isEqualTo(ServingStatus.NOT_SERVING);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"v1", "v1alpha"})
    void reflectionDescribesEachServiceWithAllThatItImports(String version) throws Exception {
        String method = "grpc.reflection." + version + ".ServerReflection/ServerReflectionInfo";
        try (var stream = solo.grpc.open(method, ServerReflectionResponse.getDefaultInstance(), new Metadata())) {
            List<String> services = stream
                    .send(ServerReflectionRequest.newBuilder().setListServices(""))
                    .next()
                    .getListServicesResponse()
                    .getServiceList()
                    .stream()
                    .map(ServiceResponse::getName)
                    .toList();
            assertThat(services).contains("etcdserverpb.KV", "v3lockpb.Lock", "grpc.health.v1.Health");

            for (String service : services) {
                List<FileDescriptorProto> files = new ArrayList<>();
                var response = stream.send(ServerReflectionRequest.newBuilder().setFileContainingSymbol(service))
                        .next();
                for (ByteString file : response.getFileDescriptorResponse().getFileDescriptorProtoList())
                    files.add(FileDescriptorProto.parseFrom(file));
                assertThat(files.get(0).getServiceList()).anyMatch(each -> service.endsWith("." + each.getName()));
                assertThat(files)
                        .extracting(FileDescriptorProto::getName)
                        .containsAll(files.stream()
                                .flatMap(file -> file.getDependencyList().stream())
                                .toList());
            }
            assertThat(stream.send(ServerReflectionRequest.newBuilder().setFileByFilename("none.proto"))
                            .next()
                            .getErrorResponse()
                            .getErrorCode())
                    .isEqualTo(5);
        }
    }

    @Test
    void aStockClientMayCompressItsRequestsWithinTheLimit() {
        CallOptions gzip = CallOptions.DEFAULT.withCompression("gzip").withDeadlineAfter(1, TimeUnit.MINUTES);
        PutRequest.Builder put =
                PutRequest.newBuilder().setKey(Grpc.bytes("zipped")).setValue(Grpc.bytes("abc".repeat(100_000)));
        solo.grpc.call("etcdserverpb.KV/Put", put.build(), PutResponse.getDefaultInstance(), gzip);
        assertThat(solo.grpc.all().getKvsList())
                .anyMatch(entry -> entry.getValue().equals(put.getValue()));

        put.setValue(ByteString.copyFrom(new byte[20 << 20]));
        assertThatThrownBy(() ->
                        solo.grpc.call("etcdserverpb.KV/Put", put.build(), PutResponse.getDefaultInstance(), gzip))
                .hasMessageStartingWith("RESOURCE_EXHAUSTED: grpc: received message after decompression");
        await().untilAsserted(() -> assertThat(scrape().sum("hedgerow_server_memory_bytes", "requests"))
                .isZero());
    }

    private static LockRequest lockRequest() {
        long lease = solo.grpc
                .call(
                        "etcdserverpb.Lease/LeaseGrant",
                        LeaseGrantRequest.newBuilder().setTTL(600).build(),
                        LeaseGrantResponse.getDefaultInstance())
                .getID();
        return LockRequest.newBuilder()
                .setName(Grpc.bytes("lock"))
                .setLease(lease)
                .build();
    }

    private static Scraped scrape() throws Exception {
        return Scraped.from(solo.url());
    }
}
