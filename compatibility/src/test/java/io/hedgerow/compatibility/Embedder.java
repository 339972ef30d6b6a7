package io.hedgerow.compatibility;

import io.hedgerow.Hedgerow;
import io.hedgerow.NodeBuilder;
import io.hedgerow.api.Client;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.api.Tls;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.Replica;
import io.hedgerow.micrometer.MicrometerSink;
import io.hedgerow.sim.SimulatedCluster;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;

/**
 * An application that uses each library once, and prints what it saw. {@link DependenciesIT} runs it on many class
 * paths. Its arguments are a directory of PEM files, two members' addresses, and an address for clients.
 */
final class Embedder {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Duration MOMENT = Duration.ofMillis(100);
    private static final int MAX_ATTEMPTS = 200;
    private static final int GROUPS = 4;

    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final Tls tls;
    private final Map<String, String> founders;
    private final String clientAddress;

    private Embedder(String[] arguments) {
        Path pem = Path.of(arguments[0]);
        tls = new Tls(pem.resolve("cert.pem"), pem.resolve("key.pem"), pem.resolve("ca.pem"));
        founders = Map.of("a", arguments[1], "b", arguments[2]);
        clientAddress = arguments[3];
    }

    public static void main(String[] arguments) throws IOException {
        new Embedder(arguments).runCluster();
        List<String> left = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !thread.isDaemon() && !thread.equals(Thread.currentThread()))
                .map(Thread::getName)
                .toList();
        System.out.println("threads that delay the exit: " + left);
        System.out.println("port freed by an error: " + isPortFreedByAnError(arguments[3]));
        runSimulator();
    }

    private void runCluster() throws IOException {
        try (Replica storeOfA = new Replica();
                Replica storeOfB = new Replica();
                Node a = member("a", storeOfA)
                        .clientPort(clientAddress)
                        .clientTls(tls)
                        .start();
                Node b = member("b", storeOfB).start();
                Client client = Hedgerow.client(clientAddress)
                        .tls(tls)
                        .callTimeout(PATIENCE)
                        .start()) {
            int lines = 0;
            for (int index = 0; index < GROUPS; index++) {
                Group diary = b.createGroup("diary-" + index, "diary").join();
                Diary.write(client.group(diary.name()).join(), "x".repeat(100_000));
                lines += Diary.read(diary, Consistency.LINEARIZABLE).size();
            }
            System.out.println("lines replicated: " + lines);

            KeyValueStore store = storeOfA.open(a.createGroup("config", "kv").join());
            store.put("key", "value").join();
            System.out.println("key stored: " + store.get("key").join().isPresent());
            System.out.println("sockets: " + kindOfSockets());
            System.out.println("measured: " + isMeasured());
            System.out.println("unnamed host refused: " + refusesHostThatCertificateDoesNotName());
        }
    }

    private NodeBuilder member(String name, Replica store) {
        return Hedgerow.node(name)
                .dataDir(Path.of(name))
                .founders(founders)
                .tls(tls)
                .shards(2)
                .stateMachine("diary", Diary::new)
                .stateMachine("kv", store::newMachine)
                .metrics(new MicrometerSink(registry, "node", name))
                .callTimeout(PATIENCE);
    }

    private boolean isMeasured() {
        return registry.get("hedgerow.commands.applied").counters().stream()
                                .mapToDouble(Counter::count)
                                .sum()
                        > 0
                && registry.get("hedgerow.step").timers().stream().anyMatch(timer -> timer.count() > 0)
                && registry.get("hedgerow.log.bytes").tag("node", "a").gauge().value() > 0;
    }

    /** Netty 4.1 checks the host only if it is asked to, and 4.2 does by default. */
    private boolean refusesHostThatCertificateDoesNotName() throws IOException {
        String byName = clientAddress.replace("127.0.0.1", "localhost");
        try (Client client =
                Hedgerow.client(byName).tls(tls).callTimeout(MOMENT).start()) {
            for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
                Throwable failure =
                        client.groups().handle((groups, thrown) -> thrown).join();
                if (failure == null) return false;
                if (failure.toString().contains("TLS failed")) return true;
            }
            return false;
        }
    }

    /** Looks at where a node's loop waits. */
    private static String kindOfSockets() {
        Thread loop = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("hedgerow-a-loop"))
                .findFirst()
                .orElseThrow();
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            String stack = Arrays.toString(loop.getStackTrace());
            if (stack.contains("io.netty.channel.epoll.")) return "epoll";
            if (stack.contains("io.netty.channel.nio.")) return "NIO";
            LockSupport.parkNanos(MOMENT.toNanos());
        }
        return "unknown";
    }

    /** The error stops the loop from inside a task, which makes most releases of Netty 4.2 leave its sockets open. */
    private static boolean isPortFreedByAnError(String address) throws IOException {
        CompletableFuture<Executor> loop = new CompletableFuture<>();
        try (Node node = Hedgerow.node("c")
                .dataDir(Path.of("c"))
                .founders(Map.of("c", address))
                .transport(given -> {
                    loop.complete(given);
                    return Hedgerow.loopbackTransport().open(given);
                })
                .start()) {
            loop.join().execute(() -> {
                throw new InternalError("expected by the test");
            });
            node.stopped().exceptionally(expected -> null).join();
        }
        int port = Integer.parseInt(address.substring(address.indexOf(':') + 1));
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (BindException taken) {
            return false;
        }
    }

    private static void runSimulator() {
        SimulatedCluster cluster =
                SimulatedCluster.withSeed(1).stateMachine("diary", Diary::new).start();
        cluster.createGroup("diary", GroupOptions.of("diary"));
        byte[] reply = cluster.await(cluster.member("a").group("diary").submit(new byte[1]))
                .reply();
        System.out.println("simulated: " + (reply.length > 0));
    }
}
