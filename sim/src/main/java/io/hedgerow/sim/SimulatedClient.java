package io.hedgerow.sim;

import io.hedgerow.api.Client;
import io.hedgerow.internal.client.ClientSettings;
import io.hedgerow.internal.client.RemoteClient;
import io.hedgerow.sim.hardware.NodeThread;
import io.hedgerow.sim.internal.world.SimulatedComputer;
import io.hedgerow.sim.internal.world.SimulatedProcess;
import java.time.Duration;
import java.util.List;

/** A remote client of a {@link SimulatedCluster}, on a computer of its own. */
public final class SimulatedClient {
    private static final long MEMORY_BYTES = 64 << 20;

    private final SimulatedCluster cluster;
    private final String name;
    private final Duration callTimeout;
    private final SimulatedProcess process;
    private final Client client;

    SimulatedClient(
            SimulatedCluster cluster, SimulatedComputer computer, List<String> addresses, Duration callTimeout) {
        this.cluster = cluster;
        this.callTimeout = callTimeout;
        name = computer.name();
        process = new SimulatedProcess(computer, cluster.network, 1);
        ClientSettings settings = new ClientSettings(addresses, 0, true, callTimeout.toNanos(), MEMORY_BYTES);
        client = new RemoteClient(settings, process.loop(), process.callbacks(), process.transport(), process::kill);
    }

    /** Its computer's name, as {@link SimulatedCluster#link} takes it. */
    public String name() {
        return name;
    }

    /** The shipped client. Its {@code close} and {@code backup} would block: use {@link #crash}, and a member's backup. */
    public Client client() {
        return client;
    }

    public Duration callTimeout() {
        return callTimeout;
    }

    /** Cuts the power for good. Its open calls never end, though they may still take effect. */
    public void crash() {
        cluster.note(name, "loses power");
        process.cutPower();
    }

    /** As {@link SimulatedMember#throwError}, on the thread that runs its connection. */
    public void throwError(int calls) {
        process.throwError(NodeThread.LOOP, calls);
    }

    public boolean isDead() {
        return process.isDead();
    }

    @Override
    public String toString() {
        return name;
    }
}
