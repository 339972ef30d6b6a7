package io.hedgerow.server.dev;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.server.http.Loops;
import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoopGroup;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RelayTest {
    private static final int PATIENCE_SECONDS = 20;

    /** With a reference of the test's own, so that the pool cannot hand the buffer out again. */
    private final CompletableFuture<ByteBuf> observed = new CompletableFuture<>();

    private final Relay.Delay cut = new Relay.Delay() {
        @Override
        public long nanos(boolean fromDialler) {
            return HOURS.toNanos(1);
        }

        @Override
        public void observe(ByteBuf bytes) {
            observed.complete(bytes.retain());
        }
    };

    @Test
    void whatADiallerLeftBehindIsReleasedWhenTheLoopsStop() throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        EventLoopGroup loops = Loops.start("relay", 1);
        try (ServerSocket target = new ServerSocket(0, 1, loopback);
                Socket dialler = new Socket(loopback, new Relay(loops, target.getLocalPort(), () -> cut).port())) {
            dialler.setSoTimeout((int) SECONDS.toMillis(PATIENCE_SECONDS));
            dialler.getOutputStream().write(1);
            ByteBuf held = observed.get(PATIENCE_SECONDS, SECONDS);
            dialler.shutdownOutput();
            assertThat(dialler.getInputStream().read()).as("the relay hangs up").isEqualTo(-1);
            // The first task follows the close, and the second the event that the close has queued.
            for (int task = 0; task < 2; task++) loops.submit(() -> {}).get(PATIENCE_SECONDS, SECONDS);
            assertThat(held.refCnt()).as("references while it is held").isEqualTo(2);

            Loops.stop(loops);

            assertThat(held.release()).as("the test had the last reference").isTrue();
        } finally {
            Loops.stop(loops);
        }
    }
}
