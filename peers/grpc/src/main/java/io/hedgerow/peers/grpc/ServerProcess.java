package io.hedgerow.peers.grpc;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** One server in a JVM of its own, with the options that the launcher gives {@code hedgerow serve}. */
final class ServerProcess implements AutoCloseable {
    static final InetAddress HOST = InetAddress.getLoopbackAddress();
    static final int MAX_MESSAGE_BYTES = 2 << 20;

    private final int port;
    private final Process process;
    private final PrintStream questions;
    private final BufferedReader answers;

    /** Returns once the server listens. */
    ServerProcess(Class<?> main) throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, HOST)) {
            port = free.getLocalPort();
        }
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-Xms32m",
                        "-XX:-UsePerfData",
                        "-cp",
                        System.getProperty("java.class.path"),
                        main.getName(),
                        Integer.toString(port))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        questions = new PrintStream(process.getOutputStream(), true, US_ASCII);
        answers = process.inputReader(US_ASCII);
        if (!Meter.READY.equals(answers.readLine())) {
            close();
            throw new IOException(main.getSimpleName() + " did not start");
        }
    }

    int port() {
        return port;
    }

    long read(Meter meter) throws IOException {
        questions.println(meter.name());
        String answer = answers.readLine();
        if (answer == null) throw new IOException("the server has ended");
        return Long.parseLong(answer);
    }

    @Override
    public void close() {
        questions.close();
        process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join().destroyForcibly();
    }
}
