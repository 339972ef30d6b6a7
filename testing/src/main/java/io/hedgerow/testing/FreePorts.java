package io.hedgerow.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** Loopback ports for servers that are yet to start. */
public final class FreePorts {
    // A port must stay free while its server restarts. So each of the two JVMs that run tests has a range of its own,
    // below those that the lab and outgoing connections take theirs from.
    private static final int COUNT = 4_000;
    private static final int LOWEST = 4_000 + Integer.getInteger("fork", 0) % 2 * COUNT;
    private static final AtomicInteger NEXT = new AtomicInteger(new Random().nextInt(COUNT));

    private FreePorts() {}

    public static int next() {
        for (int tries = 0; tries < COUNT; tries++) {
            int port = LOWEST + NEXT.getAndIncrement() % COUNT;
            if (isFree(port)) return port;
        }
        throw new IllegalStateException("no loopback port is free");
    }

    public static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
