package io.hedgerow.examples;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.api.Result;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Counts visits on three members in one process, and goes on counting when the leader stops. */
public final class VisitCounter {
    private VisitCounter() {}

    public static void main(String[] args) throws IOException {
        Path data = Path.of(args.length > 0 ? args[0] : "visits.hedgerow");
        run(data, Map.of("a", "127.0.0.1:7001", "b", "127.0.0.1:7002", "c", "127.0.0.1:7003"), System.out);
    }

    static void run(Path data, Map<String, String> founders, PrintStream out) throws IOException {
        try (Node a = start("a", data, founders);
                Node b = start("b", data, founders);
                Node c = start("c", data, founders)) {
            Group visits = a.group("visits").join();
            Result first = visits.submit(Counter.encode(1)).join();
            out.println("Counted visit " + Counter.decode(first));

            String leader = visits.status().join().leader();
            List<Node> survivors = new ArrayList<>();
            for (Node node : List.of(a, b, c)) {
                if (node.name().equals(leader)) node.close();
                else survivors.add(node);
            }
            out.println("Stopped the leader");

            Result second = survivors
                    .get(0)
                    .group("visits")
                    .join()
                    .submit(Counter.encode(1))
                    .join();
            out.println("Counted visit " + Counter.decode(second));
            Result seen =
                    survivors.get(1).group("visits").join().query(new byte[0]).join();
            out.println("Another member sees " + Counter.decode(seen));
        }
    }

    private static Node start(String name, Path data, Map<String, String> founders) throws IOException {
        return Hedgerow.node(name)
                .dataDir(data.resolve(name))
                .founders(founders)
                .group("visits", Counter::new)
                .start();
    }
}
