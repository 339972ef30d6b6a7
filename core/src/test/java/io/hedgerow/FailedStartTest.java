package io.hedgerow;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Node;
import io.hedgerow.api.Tls;
import io.hedgerow.spi.LogStore;
import io.hedgerow.spi.MetricsSink;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever {@code start()} throws, it leaves no thread, port or lock behind. */
class FailedStartTest {
    @Test
    void afterAnErrorAtAnyStepTheSameNodeStartsAndTheJvmExits(@TempDir Path root) throws Exception {
        assertThat(OwnJvm.run(Program.class, root).lines())
                .containsSubsequence(
                        "directory: planted, leaving []",
                        "transport: planted, leaving []",
                        "admin port: planted, leaving []",
                        "log: planted, leaving []",
                        "metrics: planted, leaving []",
                        "client: planted, leaving []",
                        "wrote x");
    }

    /** It ends by returning from {@code main}, which a thread that was left behind would prevent. */
    static final class Program {
        public static void main(String[] arguments) throws Exception {
            LocalCluster cluster = new LocalCluster(Path.of(arguments[0]), "a");
            String clientPort = LocalCluster.freeAddress();
            String adminPort = LocalCluster.freeAddress();
            cluster.with(builder ->
                    builder.founders(cluster.addresses).clientPort(clientPort).adminPort(adminPort));
            Path path = failing(Path.class);
            Tls tls = new Tls(path, path, path);

            attempt("directory", cluster.builder("a").dataDir(path)::start);
            attempt("transport", cluster.builder("a").transport(loop -> {
                throw new Planted();
            })::start);
            attempt("admin port", cluster.builder("a").adminTls(tls)::start);
            // This one fails to close as well, which must not keep the other parts open.
            attempt("log", cluster.builder("a").logStore(failing(LogStore.class))::start);
            attempt("metrics", cluster.builder("a").metrics(failing(MetricsSink.class))::start);
            attempt("client", Hedgerow.client(clientPort).tls(tls)::start);

            try (Node node = cluster.start("a")) {
                System.out.println("wrote " + Ledger.write(cluster.ledger(node.name()), "x"));
            }
        }

        private static void attempt(String step, Callable<AutoCloseable> start) throws Exception {
            try (AutoCloseable started = start.call()) {
                System.out.println(step + ": started " + started);
            } catch (Planted planted) {
                List<String> left = Thread.getAllStackTraces().keySet().stream()
                        .map(Thread::getName)
                        .filter(name -> name.startsWith("hedgerow"))
                        .toList();
                System.out.println(step + ": planted, leaving " + left);
            } catch (IOException blocked) {
                System.out.println(step + ": " + blocked.getMessage());
                System.exit(1);
            }
        }

        private static <T> T failing(Class<T> type) {
            InvocationHandler handler = (proxy, method, arguments) -> {
                throw new Planted();
            };
            return type.cast(Proxy.newProxyInstance(Program.class.getClassLoader(), new Class<?>[] {type}, handler));
        }
    }

    private static final class Planted extends Error {
        private static final long serialVersionUID = 1;
    }
}
