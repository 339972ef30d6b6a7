package io.hedgerow.lab.local;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Finds addresses for servers that must know each other's before any of them starts. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    // Below the ports that systems give to outgoing connections, one of which could take ours before it is bound.
    private static final int FIRST_PORT = 12_000;
    private static final int END_PORT = 32_000;
    private static final int ATTEMPTS = 1_000;

    private Loopback() {}

    /** Distinct ports that are free now, for both TCP and UDP. */
    public static List<Integer> freePorts(int count) throws IOException {
        Set<Integer> ports = new LinkedHashSet<>();
        for (int attempt = 0; ports.size() < count; attempt++) {
            if (attempt == ATTEMPTS) throw new IOException("found no " + count + " free ports on " + HOST);
            int port = ThreadLocalRandom.current().nextInt(FIRST_PORT, END_PORT);
            if (isFree(port)) ports.add(port);
        }
        return List.copyOf(ports);
    }

    /** A free {@code host:port} for each name, in order. */
    public static Map<String, String> addresses(List<String> names) throws IOException {
        Iterator<Integer> ports = freePorts(names.size()).iterator();
        Map<String, String> addresses = new LinkedHashMap<>();
        names.forEach(name -> addresses.put(name, HOST + ":" + ports.next()));
        return addresses;
    }

    private static boolean isFree(int port) throws IOException {
        InetAddress host = InetAddress.getAllByName(HOST)[0];
        try {
            new ServerSocket(port, 1, host).close();
            new DatagramSocket(port, host).close();
            return true;
        } catch (BindException taken) {
            return false;
        }
    }
}
