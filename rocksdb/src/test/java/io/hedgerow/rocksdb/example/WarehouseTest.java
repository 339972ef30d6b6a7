package io.hedgerow.rocksdb.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.testing.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Three members in this JVM, on real sockets and disks. */
@Timeout(120)
class WarehouseTest {
    private final Map<String, String> founders = Map.of("a", freeAddress(), "b", freeAddress(), "c", freeAddress());
    private final Map<String, Node> nodes = new TreeMap<>();

    @TempDir
    Path data;

    @AfterEach
    void stopAll() {
        nodes.values().forEach(Node::close);
    }

    @Test
    void stockOutlivesEveryMembersRestart() throws IOException {
        for (String name : founders.keySet()) start(name);
        assertThat(submit("a", "bolt/m4 10")).isEqualTo("10");
        assertThat(submit("b", "bolt/m6 5")).isEqualTo("5");
        assertThat(submit("c", "nut/m4 7")).isEqualTo("7");
        assertThat(submit("a", "bolt/m4 -11")).isEqualTo("not enough");
        assertThat(submit("a", "bolt/m4")).isEqualTo("expected ITEM CHANGE");
        stock("a").snapshot().join();
        try (Stream<Path> files = Files.walk(data.resolve("a"))) {
            assertThat(files).anyMatch(file -> file.toString().endsWith(".sst"));
        }
        assertThat(submit("a", "bolt/m4 -3")).isEqualTo("7");
        assertThat(submit("b", "nut/m4 -7")).isEqualTo("0");

        stopAll();
        for (String name : founders.keySet()) start(name);
        for (String name : founders.keySet()) {
            assertThat(query(name, "")).isEqualTo("bolt/m4 7\nbolt/m6 5");
            assertThat(query(name, "bolt/m6")).isEqualTo("bolt/m6 5");
        }
    }

    private void start(String name) throws IOException {
        Node node = Hedgerow.node(name)
                .dataDir(data.resolve(name))
                .founders(founders)
                .group("stock", Warehouse::new)
                .start();
        nodes.put(name, node);
    }

    private Group stock(String member) {
        return nodes.get(member).group("stock").join();
    }

    private String submit(String member, String command) {
        return new String(stock(member).submit(command.getBytes(UTF_8)).join().reply(), UTF_8);
    }

    private String query(String member, String prefix) {
        return new String(stock(member).query(prefix.getBytes(UTF_8)).join().reply(), UTF_8);
    }

    private static String freeAddress() {
        return "127.0.0.1:" + FreePorts.next();
    }
}
