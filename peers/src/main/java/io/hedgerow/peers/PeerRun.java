package io.hedgerow.peers;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.hedgerow.lab.load.Benchmark;
import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.local.Workspace;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Measures one peer in a JVM of its own, and prints a line of JSON for each level as {@code hedgerow bench} does. */
public final class PeerRun implements Callable<Integer> {
    static final ObjectMapper JSON = new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

    static final String LAUNCHER = System.getProperty("hedgerow.launcher", "./hedgerow");

    private static final List<String> JVM_OPTIONS = List.of(
            "-XX:+UseParallelGC",
            "-Xms4g",
            "-Xmx4g",
            "-XX:+UseTransparentHugePages",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/java.util.zip=ALL-UNNAMED",
            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "-Dagrona.disable.bounds.checks=true",
            "-Djava.net.preferIPv4Stack=true",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
            // Bolt reports each dial to a member that has yet to start.
            "-Dorg.slf4j.simpleLogger.log.com.alipay.sofa.common.log=off");

    @Parameters
    private Peer peer = Peer.JRAFT;

    @Option(names = "--calls")
    private Calls calls = Calls.PUTS;

    @Mixin
    private Plan plan = new Plan();

    public static void main(String[] args) {
        System.exit(new CommandLine(new PeerRun()).execute(args));
    }

    /** The command that runs this class for a peer, but for the flags of a {@link Plan}. */
    static List<String> command(Peer peer) {
        // The gRPC inside Ratis picks up native code from SOFAJRaft's old Netty, and then garbles its streams.
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> peer == Peer.JRAFT || !entry.endsWith("netty-all.jar"))
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_OPTIONS);
        command.add("-Dhedgerow.launcher=" + LAUNCHER);
        command.addAll(List.of("-cp", classPath, PeerRun.class.getName(), peer.name()));
        return command;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        PrintStream results = System.out;
        System.setOut(System.err); // where the peers' banners belong
        try (Workspace workspace = Workspace.under(Path.of(System.getProperty("java.io.tmpdir")))) {
            ReplicaSet cluster = peer.start(workspace);
            Workload workload = new Workload(plan.size);
            Benchmark benchmark = new Benchmark(calls.on(cluster, workload), workload);
            for (int level : plan.levels) {
                results.println(JSON.writeValueAsString(
                        benchmark.measure(level, Duration.ofSeconds(plan.warmup), Duration.ofSeconds(plan.seconds))));
            }
        }
        return 0;
    }
}
