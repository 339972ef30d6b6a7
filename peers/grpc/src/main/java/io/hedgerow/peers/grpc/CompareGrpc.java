package io.hedgerow.peers.grpc;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the two servers in turns, so that a machine whose speed drifts treats them alike. */
@Command(
        name = "peers/grpc/compare",
        description = "Serves one small unary call by Hedgerow's gRPC and by grpc-java's, and prints the medians.",
        mixinStandardHelpOptions = true,
        showDefaultValues = true)
public final class CompareGrpc implements Callable<Integer> {
    @Option(names = "--rounds", paramLabel = "N", description = "How often each server runs, each time in a new JVM.")
    private int rounds = 3;

    @Option(names = "--outstanding", paramLabel = "N", split = ",", description = "The calls in flight, for each load.")
    private List<Integer> loads = new ArrayList<>(List.of(1, 256));

    @Option(names = "--warmup", paramLabel = "S", description = "Seconds of each load before any is measured.")
    private double warmup = 9;

    @Option(names = "--seconds", paramLabel = "S", description = "Seconds for which each load is measured.")
    private double seconds = 4;

    public static void main(String[] args) {
        System.exit(new CommandLine(new CompareGrpc()).execute(args));
    }

    @Override
    public Integer call() throws IOException {
        if (rounds < 1 || !(warmup >= 0) || !(seconds > 0) || loads.stream().anyMatch(load -> load < 1)) {
            System.err.println("--rounds, --outstanding and --seconds must be above 0, and --warmup not below it");
            return CommandLine.ExitCode.USAGE;
        }
        // Otherwise the first server would pay for a cold client and for reading the jars from disk.
        for (Class<?> main : List.of(OwnServer.class, GrpcJavaServer.class)) {
            try (ServerProcess server = new ServerProcess(main);
                    Client client = new Client(server.port())) {
                client.load(loads.get(loads.size() - 1), warmup / 3);
            }
        }
        List<Map<String, Double>> own = new ArrayList<>();
        List<Map<String, Double>> grpcJava = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            if (round % 2 == 0) grpcJava.add(measure(GrpcJavaServer.class));
            own.add(measure(OwnServer.class));
            if (round % 2 == 1) grpcJava.add(measure(GrpcJavaServer.class));
        }
        String row = "%-36s %28s %28s%n";
        System.out.printf(row, "median (least to most)", "Hedgerow", "grpc-java");
        for (String figure : own.get(0).keySet()) {
            System.out.printf(row, figure, spread(own, figure), spread(grpcJava, figure));
        }
        return CommandLine.ExitCode.OK;
    }

    private Map<String, Double> measure(Class<?> main) throws IOException {
        Map<String, Double> figures = new LinkedHashMap<>();
        long launched = System.nanoTime();
        try (ServerProcess server = new ServerProcess(main);
                Client client = new Client(server.port())) {
            client.load(1, 0);
            figures.put("ms from launch to first answer", (System.nanoTime() - launched) / 1e6);
            figures.put("MiB of live heap then", server.read(Meter.LIVE_HEAP_BYTES) / (double) (1 << 20));
            for (int outstanding : loads) client.load(outstanding, warmup);
            for (int outstanding : loads) measureLoad(server, client, outstanding, figures);
        }
        System.err.println(main.getSimpleName() + " " + figures);
        return figures;
    }

    private void measureLoad(ServerProcess server, Client client, int outstanding, Map<String, Double> figures)
            throws IOException {
        long jitBefore = server.read(Meter.JIT_MILLIS);
        long cpuBefore = server.read(Meter.CPU_NANOS);
        long start = System.nanoTime();
        long calls = client.load(outstanding, seconds);
        double elapsed = (System.nanoTime() - start) / 1e9;
        long cpuNanos = server.read(Meter.CPU_NANOS) - cpuBefore;
        String load = outstanding + " in flight: ";
        figures.put(load + "calls a second", calls / elapsed);
        figures.put(load + "server CPU us a call", cpuNanos / 1e3 / calls);
        figures.put(load + "server JIT ms", (double) (server.read(Meter.JIT_MILLIS) - jitBefore));
    }

    private static String spread(List<Map<String, Double>> runs, String figure) {
        double[] sorted = runs.stream()
                .mapToDouble(run -> run.getOrDefault(figure, Double.NaN))
                .sorted()
                .toArray();
        int last = sorted.length - 1;
        double median = (sorted[last / 2] + sorted[(last + 1) / 2]) / 2;
        String number = median < 100 ? "%.1f" : "%,.0f";
        return String.format(
                Locale.ROOT, number + " (" + number + " to " + number + ")", median, sorted[0], sorted[last]);
    }
}
