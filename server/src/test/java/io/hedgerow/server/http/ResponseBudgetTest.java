package io.hedgerow.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.server.memory.Memory;
import io.hedgerow.testing.FreePorts;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ResponseBudgetTest {
    private static final int LIMIT = 1 << 20;

    private final Ports ports = new Ports(Memory.ofHeap(), new ResponseBudget(() -> LIMIT), error -> {});
    private final int port = FreePorts.next();
    private final Semaphore answered = new Semaphore(0);

    /** The path gives the size of the response. */
    @BeforeEach
    void start() throws IOException {
        ports.listen("127.0.0.1", port, null, exchange -> {
            new Response(
                            200,
                            "text/plain",
                            new byte[Integer.parseInt(exchange.path().substring(1))])
                    .sendTo(exchange);
            answered.release();
            return Receiver.NONE;
        });
    }

    @AfterEach
    void stop() {
        ports.close();
    }

    @Test
    void theClientThatReadsLeastIsDroppedAndTheOthersAreServed() throws Exception {
        try (RawHttp2 stalled = new RawHttp2(port);
                RawHttp2 reading = new RawHttp2(port)) {
            for (int stream = 0; stream < 3; stream++) stalled.open("/" + LIMIT * 2 / 5);
            answered.acquire(3);
            assertThat(reading.open("/10").outcome())
                    .containsEntry(":status", "200")
                    .doesNotContainKey("ended");
            assertThat(stalled.outcome()).containsEntry("ended", "hung up");
        }
    }

    @Test
    void whatWasReadOrAbandonedCountsNoMore() throws Exception {
        try (RawHttp2 client = new RawHttp2(port)) {
            for (int stream = 0; stream < 20; stream++)
                client.open("/" + LIMIT / 2).cancel();
            assertThat(client.open("/0").outcome())
                    .containsEntry(":status", "200")
                    .doesNotContainKey("ended");
        }
        for (int round = 0; round < 3; round++) assertThat(fetch(2 * LIMIT)).isGreaterThan(2 * LIMIT);
    }

    private int fetch(int bytes) throws IOException {
        try (Socket socket = new Socket("127.0.0.1", port)) {
            String request = "GET /" + bytes + " HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n";
            socket.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
            return socket.getInputStream().readAllBytes().length;
        }
    }
}
