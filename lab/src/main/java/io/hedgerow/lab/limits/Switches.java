package io.hedgerow.lab.limits;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.testbed.LoadHistory;
import io.hedgerow.lab.testbed.OpenLoop;
import io.hedgerow.lab.testbed.RealTestbed;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.lab.testbed.Testbed;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The pause in each switch from one protocol to another, under open-loop load on all of three members.
 *
 * @param appliedOnceEverywhere whether each member's count of applied commands equals the count submitted
 */
public record Switches(int offeredPerS, long failedCommands, boolean appliedOnceEverywhere, List<Switch> switches) {
    private static final Duration SPELL = Duration.ofSeconds(1);

    /**
     * One switch.
     *
     * @param pauseMs the longest time with no acknowledgement on any member, until a second after the switch
     * @param calmPauseMs the same in the second before it
     */
    public record Switch(String from, String to, double pauseMs, double slowestCommandMs, double calmPauseMs) {}

    public static Switches measure(Path tempParent, Consumer<String> progress, int rate) throws IOException {
        List<Protocol> protocols = everyPair();
        try (Testbed bed = RealTestbed.start(Setup.of(Sites.evenlyApart(3, 0), protocols.get(0)), tempParent)) {
            OpenLoop clients = new OpenLoop(bed, new Workload(Workload.DEFAULT_BYTES), 1);
            progress.accept("switching once through all pairs to warm up");
            tour(bed, clients, protocols, rate);
            progress.accept("switching through them again");
            List<Switch> switches = tour(bed, clients, protocols, rate);

            boolean appliedOnce = bed.members().stream()
                    .map(member -> member.query(new byte[0]).join().reply())
                    .allMatch(count -> ByteBuffer.wrap(count).getLong() == clients.sent());
            return new Switches(rate, clients.history().unanswered(0, clients.tick()), appliedOnce, switches);
        }
    }

    /** A sequence in which each protocol follows each other one exactly once. */
    static List<Protocol> everyPair() {
        Protocol[] all = Protocol.values();
        List<Protocol> tour = new ArrayList<>(List.of(all[0]));
        for (int newest = 1; newest < all.length; newest++) {
            // From the first to the newest, from there to each one between and back, and then to the first again.
            for (int between = 1; between < newest; between++) tour.addAll(List.of(all[newest], all[between]));
            tour.addAll(List.of(all[newest], all[0]));
        }
        return tour;
    }

    private static List<Switch> tour(Testbed bed, OpenLoop clients, List<Protocol> protocols, int rate) {
        LoadHistory history = clients.history();
        List<Switch> switches = new ArrayList<>();
        for (int next = 1; next < protocols.size(); next++) {
            int calm = clients.tick();
            clients.offer(rate, SPELL);
            int from = clients.tick();
            CompletableFuture<Void> switched = bed.members().get(0).switchProtocol(protocols.get(next));
            while (!switched.isDone()) clients.offer(rate, LoadHistory.TICK);
            switched.join();
            clients.offer(rate, SPELL);
            int to = clients.tick();
            clients.drain();
            switches.add(new Switch(
                    protocols.get(next - 1).toString(),
                    protocols.get(next).toString(),
                    toTenths(history.longestPauseMillis(from, to)),
                    toTenths(history.latencyMillis(from, to, 100)),
                    toTenths(history.longestPauseMillis(calm, from))));
        }
        return switches;
    }

    private static double toTenths(double value) {
        return Math.rint(value * 10) / 10;
    }
}
