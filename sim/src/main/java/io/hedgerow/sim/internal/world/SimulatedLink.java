package io.hedgerow.sim.internal.world;

import io.hedgerow.sim.hardware.Link;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Times what one computer sends to another, and holds it back while blocked. */
public final class SimulatedLink implements Link {
    final SimulatedComputer from;
    final SimulatedComputer to;
    final SplittableRandom random;
    private final List<Runnable> waiting = new ArrayList<>();
    private final List<Socket> sockets = new ArrayList<>();
    private long delayNanos = 100_000;
    private long jitterNanos;
    private double mangleChance;
    private double splitChance;
    private boolean blocked;
    private long bytesSent;

    SimulatedLink(SimulatedComputer from, SimulatedComputer to) {
        this.from = from;
        this.to = to;
        this.random = from.timeline.random("link " + from.name() + " " + to.name());
    }

    @Override
    public SimulatedLink delay(Duration oneWay) {
        delayNanos = oneWay.toNanos();
        return this;
    }

    @Override
    public SimulatedLink jitter(Duration atMost) {
        jitterNanos = atMost.toNanos();
        return this;
    }

    @Override
    public SimulatedLink mangle(double chance) {
        mangleChance = chance;
        return this;
    }

    @Override
    public SimulatedLink split(double chance) {
        splitChance = chance;
        return this;
    }

    @Override
    public void block() {
        blocked = true;
    }

    @Override
    public void unblock() {
        blocked = false;
        List<Runnable> resumed = List.copyOf(waiting);
        waiting.clear();
        resumed.forEach(Runnable::run);
    }

    @Override
    public boolean isBlocked() {
        return blocked;
    }

    @Override
    public void resetConnections() {
        List.copyOf(sockets).forEach(Socket::resetBothEnds);
    }

    @Override
    public long bytesSent() {
        return bytesSent;
    }

    long nextDelay() {
        return delayNanos + (jitterNanos == 0 ? 0 : random.nextLong(jitterNanos));
    }

    /** Pays for a send, and returns when it arrives. */
    long carry(int bytes) {
        bytesSent += bytes;
        return from.transmit(bytes) + nextDelay();
    }

    boolean manglesNext() {
        return mangleChance > 0 && random.nextDouble() < mangleChance;
    }

    boolean splitsNext() {
        return splitChance > 0 && random.nextDouble() < splitChance;
    }

    void whenUnblocked(Runnable action) {
        waiting.add(action);
    }

    void opened(Socket socket) {
        sockets.add(socket);
    }

    void closed(Socket socket) {
        sockets.remove(socket);
    }
}
