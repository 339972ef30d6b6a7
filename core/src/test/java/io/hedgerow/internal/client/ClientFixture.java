package io.hedgerow.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.hedgerow.ClientBuilder;
import io.hedgerow.Hedgerow;
import io.hedgerow.NodeBuilder;
import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Client;
import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Result;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Members on real sockets and disks, whose state machine keeps a list of its commands. */
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class ClientFixture {
    @TempDir
    Path directory;

    final Map<String, Node> nodes = new TreeMap<>();
    final Map<String, String> peerPorts = new TreeMap<>();
    final Map<String, String> clientPorts = new TreeMap<>();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final Set<Integer> usedPorts = new HashSet<>();

    /** Replies with the number of commands so far. A query is answered with all of them, or with as many zeros. */
    static final class Diary implements StateMachine {
        private final List<String> entries = new ArrayList<>();

        @Override
        public byte[] apply(ByteBuffer command, ApplyContext context) {
            String entry = UTF_8.decode(command).toString();
            if (entry.equals("poison")) throw new IllegalStateException("expected by the test");
            entries.add(entry);
            return bytes(entries.size());
        }

        @Override
        public byte[] query(ByteBuffer query) {
            if (!query.hasRemaining()) return bytes(String.join(",", entries));
            return new byte[Integer.parseInt(UTF_8.decode(query).toString())];
        }

        @Override
        public Snapshot snapshot() {
            byte[] image = bytes(String.join(",", entries));
            boolean slow = entries.contains("slow to save");
            return out -> {
                if (slow) await().pollDelay(Duration.ofMillis(2500)).until(() -> true);
                out.write(image);
            };
        }

        @Override
        public void restore(InputStream in) throws IOException {
            entries.clear();
            entries.addAll(List.of(new String(in.readAllBytes(), UTF_8).split(",")));
            entries.remove("");
        }
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : opened) each.close();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(each -> each.getName().startsWith("hedgerow-client"));
    }

    <T extends AutoCloseable> T closing(T resource) {
        opened.push(resource);
        return resource;
    }

    /** Below the range that outgoing connections draw from, so that none takes the port before it is bound. */
    String freeAddress() {
        while (true) {
            int port = 10_000 + new Random().nextInt(20_000);
            if (!usedPorts.add(port)) continue;
            try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return "127.0.0.1:" + probe.getLocalPort();
            } catch (IOException taken) {
                // Another is tried.
            }
        }
    }

    void plan(String... names) {
        for (String name : names) {
            peerPorts.put(name, freeAddress());
            clientPorts.put(name, freeAddress());
        }
    }

    NodeBuilder member(String name) {
        return memberWithDefaults(name).allowClientsToAdminister();
    }

    NodeBuilder memberWithDefaults(String name) {
        return Hedgerow.node(name)
                .dataDir(directory.resolve(name))
                .founders(peerPorts)
                .clientPort(clientPorts.get(name))
                .stateMachine("diary", Diary::new)
                .stateMachine("other", Diary::new);
    }

    void start(NodeBuilder member) throws IOException {
        Node node = closing(member.start());
        nodes.put(node.name(), node);
    }

    void found(String... names) throws IOException {
        plan(names);
        for (String name : names) start(member(name));
    }

    Client start(ClientBuilder client) throws IOException {
        return closing(client.start());
    }

    static byte[] bytes(Object text) {
        return text.toString().getBytes(UTF_8);
    }

    static String text(CompletableFuture<Result> call) {
        return new String(call.join().reply(), UTF_8);
    }

    static String entries(Group group) {
        return text(group.query(new byte[0]));
    }

    static Throwable failure(CompletableFuture<?> call) {
        return catchThrowable(call::join).getCause();
    }

    static void assertRejected(CompletableFuture<?> call, RejectedException.Reason reason, String... words) {
        assertThat(failure(call))
                .hasMessageContainingAll(words)
                .isInstanceOfSatisfying(
                        RejectedException.class,
                        refusal -> assertThat(refusal.reason()).isEqualTo(reason));
    }

    static void eventually(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60))
                .until(condition);
    }

    /** Submits 1, 2, 3 and so on without waiting. */
    static List<CompletableFuture<Result>> submitNumbers(Group group, int from, int to) {
        return IntStream.rangeClosed(from, to)
                .mapToObj(number -> group.submit(bytes(number)))
                .toList();
    }

    /** The replies count the commands, so they equal the numbers only if each applied once and in order. */
    static void assertOnceAndInOrder(List<CompletableFuture<Result>> calls) {
        assertThat(calls.stream().map(ClientFixture::text).toList())
                .isEqualTo(IntStream.rangeClosed(1, calls.size())
                        .mapToObj(Integer::toString)
                        .toList());
    }
}
