package io.hedgerow.sim.world;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** One direction of the path between two computers. Its settings may change at any time. */
public final class Link {
    final Computer from;
    final Computer to;
    final SplittableRandom random;
    private final List<Runnable> waiting = new ArrayList<>();
    private final List<Socket> sockets = new ArrayList<>();
    private long delayNanos = 100_000;
    private long jitterNanos;
    private double mangleChance;
    private double splitChance;
    private boolean blocked;
    private long bytesSent;

    Link(Computer from, Computer to) {
        this.from = from;
        this.to = to;
        this.random = from.timeline.random("link " + from.name() + " " + to.name());
    }

    /** The one-way delay of what is sent from now on: 100 microseconds unless set. A stream never overtakes itself. */
    public Link delay(Duration oneWay) {
        delayNanos = oneWay.toNanos();
        return this;
    }

    /** Adds a random time, up to this, to each delay. */
    public Link jitter(Duration atMost) {
        jitterNanos = atMost.toNanos();
        return this;
    }

    /** Has each send, with this chance, be lost, repeated later, or overtaken: worse than TCP, to test the protocols. */
    public Link mangle(double chance) {
        mangleChance = chance;
        return this;
    }

    /** Has each send, with this chance, arrive in pieces that are cut anywhere. */
    public Link split(double chance) {
        splitChance = chance;
        return this;
    }

    /** Makes this a black hole: nothing arrives and nobody is told. Streams that outlast it resume, as TCP's do. */
    public void block() {
        blocked = true;
    }

    public void unblock() {
        blocked = false;
        List<Runnable> resumed = List.copyOf(waiting);
        waiting.clear();
        resumed.forEach(Runnable::run);
    }

    public boolean isBlocked() {
        return blocked;
    }

    /** Resets the open connections between the two computers. What is under way on them is lost. */
    public void resetConnections() {
        List.copyOf(sockets).forEach(Socket::resetBothEnds);
    }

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
