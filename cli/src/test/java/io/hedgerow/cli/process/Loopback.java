package io.hedgerow.cli.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;

/** Loopback addresses of a test's own, on which well-known ports are free, and names for them. */
public final class Loopback {
    private final String network = "127." + new Random().nextInt(1, 255) + "." + new Random().nextInt(256) + ".";

    public String address(int host) {
        return network + (host + 1);
    }

    /** Returns the JVM option by which these, and no others, are the names that can be looked up. */
    public static String resolving(Path dir, Map<String, String> addressesByName) throws IOException {
        StringBuilder hosts = new StringBuilder("127.0.0.1 localhost\n");
        addressesByName.forEach((name, address) -> hosts.append(address + " " + name + "\n"));
        return "-Djdk.net.hosts.file=" + Files.writeString(dir.resolve("hosts"), hosts);
    }
}
