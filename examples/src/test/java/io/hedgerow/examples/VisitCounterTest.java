package io.hedgerow.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VisitCounterTest {
    @Test
    void countsThroughTheLossOfTheLeaderAndAcrossRuns(@TempDir Path data) throws IOException {
        assertThat(run(data))
                .containsExactly("Counted visit 1", "Stopped the leader", "Counted visit 2", "Another member sees 2");
        assertThat(run(data))
                .containsExactly("Counted visit 3", "Stopped the leader", "Counted visit 4", "Another member sees 4");
    }

    private static List<String> run(Path data) throws IOException {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        VisitCounter.run(data, freeAddresses(), new PrintStream(printed, true, StandardCharsets.UTF_8));
        return printed.toString(StandardCharsets.UTF_8).lines().toList();
    }

    private static Map<String, String> freeAddresses() throws IOException {
        InetAddress loopback = InetAddress.getByName("127.0.0.1");
        try (ServerSocket a = new ServerSocket(0, 1, loopback);
                ServerSocket b = new ServerSocket(0, 1, loopback);
                ServerSocket c = new ServerSocket(0, 1, loopback)) {
            return Map.of(
                    "a",
                    "127.0.0.1:" + a.getLocalPort(),
                    "b",
                    "127.0.0.1:" + b.getLocalPort(),
                    "c",
                    "127.0.0.1:" + c.getLocalPort());
        }
    }
}
