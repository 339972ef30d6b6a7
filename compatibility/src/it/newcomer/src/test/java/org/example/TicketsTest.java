package org.example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedCluster;
import java.io.IOException;
import java.lang.module.ModuleDescriptor.Requires;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TicketsTest {
    private static final byte[] NEXT = {};

    @TempDir
    Path dir;

    @Test
    void aClusterOutlivesAMemberAndThenARestart() throws IOException {
        Map<String, String> founders = freeAddresses();
        try (Node b = start("b", founders);
                Node c = start("c", founders)) {
            try (Node a = start("a", founders)) {
                assertEquals(1, take(a));
                assertEquals(2, take(b));
                assertEquals(3, take(c));
            }
            assertEquals(4, take(b));
        }
        try (Node a = start("a", founders);
                Node c = start("c", founders)) {
            assertEquals(5, take(a));
            assertEquals(6, take(c));
        }
    }

    @Test
    void theSimulatorRunsTheSameMachine() {
        SimulatedCluster cluster =
                SimulatedCluster.withSeed(1).stateMachine("tickets", Tickets::new).start();
        cluster.createGroup("queue", GroupOptions.of("tickets"));
        cluster.await(cluster.member("a").group("queue").submit(NEXT));
        cluster.member("a").crash();

        assertEquals(2, number(cluster.await(cluster.member("b").group("queue").submit(NEXT))));
    }

    @Test
    void theLibraryIsAModuleThatHidesItsWorkingsAndNeedsLittle() {
        Module library = Hedgerow.class.getModule();

        assertTrue(library.isExported("io.hedgerow.api"));
        assertFalse(library.isExported("io.hedgerow.internal.node", Tickets.class.getModule()));
        assertEquals(
                List.of("org.jctools.core", "org.jspecify", "org.slf4j"),
                library.getDescriptor().requires().stream()
                        .map(Requires::name)
                        .filter(name -> !name.startsWith("java.") && !name.startsWith("io.netty."))
                        .sorted()
                        .toList());
    }

    private Node start(String name, Map<String, String> founders) throws IOException {
        return Hedgerow.node(name)
                .dataDir(dir.resolve(name))
                .founders(founders)
                .stateMachine("tickets", Tickets::new)
                .callTimeout(Duration.ofMinutes(1))
                .start();
    }

    private static long take(Node node) {
        return number(node.createGroup("queue", "tickets").join().submit(NEXT).join());
    }

    private static long number(Result result) {
        return ByteBuffer.wrap(result.reply()).getLong();
    }

    private static Map<String, String> freeAddresses() throws IOException {
        InetAddress loopback = InetAddress.getByName("127.0.0.1");
        try (ServerSocket a = new ServerSocket(0, 1, loopback);
                ServerSocket b = new ServerSocket(0, 1, loopback);
                ServerSocket c = new ServerSocket(0, 1, loopback)) {
            return Map.of(
                    "a", "127.0.0.1:" + a.getLocalPort(),
                    "b", "127.0.0.1:" + b.getLocalPort(),
                    "c", "127.0.0.1:" + c.getLocalPort());
        }
    }
}
