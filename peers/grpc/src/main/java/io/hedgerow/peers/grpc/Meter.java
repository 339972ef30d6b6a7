package io.hedgerow.peers.grpc;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;

/** What a server's JVM can say about itself. It reads a meter's name on standard input, and prints the reading. */
enum Meter {
    /** The processor time of the whole process, collections and compilation included. */
    CPU_NANOS,
    JIT_MILLIS,
    /** The heap that is in use after a full collection. */
    LIVE_HEAP_BYTES;

    static final String READY = "ready";

    /** Says that the server listens, and then answers until standard input ends, as it does if the parent dies. */
    static void serve() throws IOException {
        System.out.println(READY);
        BufferedReader questions = new BufferedReader(new InputStreamReader(System.in, US_ASCII));
        for (String name = questions.readLine(); name != null; name = questions.readLine()) {
            System.out.println(valueOf(name).read());
        }
    }

    private long read() {
        return switch (this) {
            case CPU_NANOS ->
                ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
            case JIT_MILLIS -> ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
            case LIVE_HEAP_BYTES -> {
                System.gc();
                yield Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
            }
        };
    }
}
