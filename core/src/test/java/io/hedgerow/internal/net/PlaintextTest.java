package io.hedgerow.internal.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.hedgerow.Hedgerow;
import io.hedgerow.NodeBuilder;
import io.hedgerow.api.Tls;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Even if the rule were broken, nothing here could bind or dial beyond loopback. Each start lacks something that it
 * needs before it makes a socket, and that failure shows that the rule let it pass.
 */
class PlaintextTest {
    private static final String BEYOND = "192.0.2.1:7000";
    private static final String LOOPBACK = "127.0.0.1:7000";
    private static final Tls FILES = new Tls(Path.of("absent.crt"), Path.of("absent.key"), Path.of("absent.ca"));
    private static final Security CONFINED = Security.of(null);
    private static final Security ASKED = new Security(null, AllowedNames.NONE, true);

    @TempDir
    Path root;

    @Test
    void aNodeRefusesEveryWayBeyondLoopbackUnlessItHasTlsOrIsAsked() throws IOException {
        Path notADirectory = Files.createFile(root.resolve("file"));
        Stream<UnaryOperator<NodeBuilder>> ways = Stream.of(
                node -> node.founders(Map.of("a", BEYOND)),
                node -> node.listen("0.0.0.0:7000"),
                node -> node.listen("[::]:7000"),
                node -> node.founders(Map.of("a", LOOPBACK, "b", BEYOND)),
                node -> node.listen(LOOPBACK).join(Map.of("b", BEYOND)),
                node -> node.clientPort("0.0.0.0:7001"),
                node -> node.adminPort(BEYOND));

        ways.forEach(way -> {
            assertThatIOException()
                    .isThrownBy(way.apply(node(notADirectory))::start)
                    .withMessageContainingAll(":700", "beyond loopback", "tls(", "allowPlaintext()");
            assertPassesTheRule(way.apply(node(notADirectory)).allowPlaintext());
            assertPassesTheRule(way.apply(node(notADirectory)).tls(FILES));
        });
        assertPassesTheRule(node(notADirectory));
        assertPassesTheRule(node(notADirectory).listen(LOOPBACK).founders(Map.of("a", BEYOND)));
        assertPassesTheRule(node(notADirectory).clientPort(BEYOND).clientTls(FILES));
        assertThatIOException()
                .isThrownBy(
                        node(notADirectory).clientPort(BEYOND).clientTls(FILES).adminPort(BEYOND)::start)
                .withMessageContaining("beyond loopback");
    }

    @Test
    void aClientRefusesAnAddressBeyondLoopbackUnlessItIsAsked() {
        assertThatIOException()
                .isThrownBy(Hedgerow.client(BEYOND, "malformed")::start)
                .withMessageContainingAll(BEYOND, "beyond loopback");
        assertThatIOException()
                .isThrownBy(Hedgerow.client(BEYOND, "malformed").allowPlaintext()::start)
                .withMessageContaining("'malformed' is not an address");
        assertThatNoException().isThrownBy(() -> {
            for (String local : List.of(LOOPBACK, "127.8.8.8:1", "[::1]:1", "localhost:1"))
                Plaintext.checkDialling(CONFINED, local);
        });
    }

    @Test
    void ofWhatANameLeadsToOnlyLoopbackIsUsed() throws IOException {
        InetSocketAddress far = new InetSocketAddress("192.0.2.1", 1);
        InetSocketAddress near = new InetSocketAddress("127.0.0.1", 1);

        assertThat(Plaintext.permitted(CONFINED, List.of(far, near))).containsExactly(near);
        assertThatIOException()
                .isThrownBy(() -> Plaintext.permitted(CONFINED, List.of(far)))
                .withMessageContaining("beyond loopback");
        assertThat(Plaintext.permitted(ASKED, List.of(far, near))).containsExactly(far, near);
        assertThat(Plaintext.permitted(Security.of(FILES), List.of(far))).containsExactly(far);
    }

    private static NodeBuilder node(Path dataDir) {
        return Hedgerow.node("a").dataDir(dataDir).founders(Map.of("a", LOOPBACK));
    }

    private static void assertPassesTheRule(NodeBuilder node) {
        assertThatIOException().isThrownBy(node::start).withMessageContaining("it is a file, not a directory");
    }
}
