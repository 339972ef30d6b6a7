package io.hedgerow.lab.model;

import io.hedgerow.lab.experiments.Numbers;
import io.hedgerow.lab.report.Axis;
import io.hedgerow.lab.report.Chart;
import io.hedgerow.lab.report.Point;
import io.hedgerow.lab.report.Report;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Round trips over loopback TCP, beside the normal distribution that the model takes them to follow.
 *
 * @param micros in rising order, without the slowest hundredth
 */
record RoundTripSpread(double[] micros) implements Study {
    private static final int TRIPS = 20_000;
    private static final int MESSAGE_BYTES = 100;
    private static final int PATIENCE_MILLIS = 10_000;
    private static final int BINS = 40;

    static RoundTripSpread measure(Consumer<String> progress) throws IOException {
        progress.accept("round trips over loopback");
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket near = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket far = server.accept()) {
            near.setTcpNoDelay(true);
            far.setTcpNoDelay(true);
            near.setSoTimeout(PATIENCE_MILLIS);
            CompletableFuture<Void> echoing =
                    CompletableFuture.runAsync(() -> echo(far), task -> new Thread(task, "echo").start());
            timeTrips(near); // for the compiler
            double[] micros = timeTrips(near);
            near.shutdownOutput();
            echoing.join();
            Arrays.sort(micros);
            return new RoundTripSpread(Arrays.copyOf(micros, TRIPS - TRIPS / 100));
        }
    }

    private static void echo(Socket socket) {
        try {
            socket.getInputStream().transferTo(socket.getOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static double[] timeTrips(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        byte[] message = new byte[MESSAGE_BYTES];
        double[] micros = new double[TRIPS];
        for (int trip = 0; trip < TRIPS; trip++) {
            long start = System.nanoTime();
            socket.getOutputStream().write(message);
            in.readFully(message);
            micros[trip] = (System.nanoTime() - start) / 1e3;
        }
        return micros;
    }

    private double mean() {
        return Arrays.stream(micros).average().orElseThrow();
    }

    private double deviation() {
        double mean = mean();
        return Math.sqrt(Arrays.stream(micros)
                .map(trip -> (trip - mean) * (trip - mean))
                .average()
                .orElseThrow());
    }

    /** The percentage of trips, as measured and as fitted, in the bin around a time. */
    private record Bin(double middle, double measured, double fitted) {}

    private List<Bin> bins() {
        double width = micros[micros.length - 1] / BINS;
        int[] counts = new int[BINS];
        for (double trip : micros) counts[Math.min(BINS - 1, (int) (trip / width))]++;
        double mean = mean();
        double deviation = deviation();
        return IntStream.range(0, BINS)
                .mapToObj(bin -> {
                    double middle = (bin + 0.5) * width;
                    double z = (middle - mean) / deviation;
                    double density = Math.exp(-z * z / 2) / (deviation * Math.sqrt(2 * Math.PI));
                    return new Bin(middle, 100.0 * counts[bin] / micros.length, 100 * density * width);
                })
                .toList();
    }

    @Override
    public String file() {
        return "model-round-trips.csv";
    }

    @Override
    public List<List<?>> rows() {
        List<List<?>> rows = new ArrayList<>();
        rows.add(List.of("round_trip_us", "measured_percent", "normal_percent"));
        bins().forEach(bin -> rows.add(List.of(bin.middle(), bin.measured(), bin.fitted())));
        return rows;
    }

    @Override
    public String finding() {
        double overlap = bins().stream()
                .mapToDouble(bin -> Math.min(bin.measured(), bin.fitted()))
                .sum();
        return "a normal distribution accounts for " + Math.round(overlap) + "% of the round trips";
    }

    @Override
    public void present(Report report) {
        List<Bin> bins = bins();
        report.heading("Round trips and their normal fit")
                .paragraph(Numbers.rounded(TRIPS) + " round trips of " + MESSAGE_BYTES + " bytes over loopback TCP."
                        + " Without the slowest hundredth, their mean is " + Numbers.rounded(mean())
                        + " µs and their standard deviation " + Numbers.rounded(deviation()) + " µs.")
                .chart(new Chart("Round trips", Axis.linear("round trip, µs"), Axis.linear("share of trips, %"))
                        .dots(
                                "measured",
                                bins.stream()
                                        .map(bin -> new Point(bin.middle(), bin.measured()))
                                        .toList())
                        .dashed(
                                "normal fit",
                                bins.stream()
                                        .map(bin -> new Point(bin.middle(), bin.fitted()))
                                        .toList()));
    }
}
