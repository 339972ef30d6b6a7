package io.hedgerow.server.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Empty;
import io.hedgerow.server.http.Ports;
import io.hedgerow.server.http.RawHttp2;
import io.hedgerow.server.memory.Memory;
import io.hedgerow.testing.FreePorts;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FatalErrorTest {
    private final Error error = new OutOfMemoryError("a test");
    private final CompletableFuture<Throwable> reported = new CompletableFuture<>();

    @ParameterizedTest
    @ValueSource(strings = {"handler", "task", "timer", "future"})
    void anErrorAnywhereInACallIsReportedAndNothingIsServedAfterIt(String where) throws Exception {
        int port = FreePorts.next();
        Method method = new Method("", List.of(), Method.Shape.UNARY, Empty.getDefaultInstance(), call -> request -> {
            switch (where) {
                case "handler" -> fail();
                case "task" -> call.execute(this::fail);
                case "timer" -> call.exchange().schedule(1, this::fail);
                default -> call.after(CompletableFuture.runAsync(this::fail), (done, failure) -> call.finish());
            }
        });
        try (Ports ports = new Ports(Memory.ofHeap(), reported::complete)) {
            ports.listen("127.0.0.1", port, null, exchange -> GrpcCall.start(exchange, method, 100));
            try (RawHttp2 bystander = new RawHttp2(port);
                    RawHttp2 client = new RawHttp2(port)) {
                assertThat(client.open("/").data(new byte[5], true).outcome()).doesNotContainKey("grpc-status");
                assertThat(reported.get()).isSameAs(error);
                assertThat(bystander.outcome()).containsEntry("ended", "hung up");
            }
        }
    }

    private void fail() {
        throw error;
    }
}
