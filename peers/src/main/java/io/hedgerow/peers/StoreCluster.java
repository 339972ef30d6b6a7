package io.hedgerow.peers;

import io.hedgerow.lab.local.Loopback;
import io.hedgerow.lab.local.Workspace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Three founders that talk directly, and a newcomer whose copy of the state must cross a link that can be cut. */
final class StoreCluster {
    private static final int FOUNDERS = 3;
    private static final int NEWCOMER = FOUNDERS;
    private static final long SPARE_QUOTA_BYTES = 4L << 30;

    /** A server of etcd's API. */
    enum Server {
        HEDGEROW(512),
        /** It holds its log in memory, and trims it by the number of entries, so large ones would exhaust the machine. */
        ETCD(64);

        final int putsPerTransaction;

        Server(int putsPerTransaction) {
            this.putsPerTransaction = putsPerTransaction;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Server server;
    private final CuttableLink link;
    private final List<Integer> clientPorts;
    private final List<Integer> peerPorts;
    private final List<Integer> relayPorts = new ArrayList<>();
    private final List<StoreMember> members = new ArrayList<>();

    /** Describes the members, and launches none. */
    StoreCluster(Server server, StorePlan plan, Workspace workspace) throws IOException {
        this.server = server;
        link = workspace.own(new CuttableLink());
        List<Integer> ports = Loopback.freePorts(2 * (FOUNDERS + 1));
        clientPorts = ports.subList(0, FOUNDERS + 1);
        peerPorts = ports.subList(FOUNDERS + 1, ports.size());
        for (int port : peerPorts) relayPorts.add(link.relayTo(port));
        for (int member = 0; member <= NEWCOMER; member++) {
            String name = "m" + member;
            ProcessBuilder launcher = new ProcessBuilder(command(member, plan, workspace));
            launcher.environment().keySet().removeIf(variable -> variable.startsWith("ETCD_"));
            launcher.environment().merge("HEDGEROW_OPTS", "-Xmx" + plan.heap, (given, heap) -> given + " " + heap);
            members.add(workspace.own(new StoreMember(
                    name, launcher, workspace.directory().resolve(name + ".log"), clientPorts.get(member))));
        }
    }

    private List<String> command(int member, StorePlan plan, Workspace workspace) {
        List<String> command = new ArrayList<>(
                server == Server.ETCD ? List.of("etcd", "--snapshot-count=10000") : List.of(PeerRun.LAUNCHER, "serve"));
        String known = IntStream.range(0, member == NEWCOMER ? FOUNDERS + 1 : FOUNDERS)
                .mapToObj(other -> "m" + other + "=" + peerUrl(member, other))
                .collect(Collectors.joining(","));
        command.addAll(List.of(
                "--name=m" + member,
                "--data-dir=" + workspace.directory().resolve("m" + member),
                "--initial-cluster=" + known,
                "--initial-cluster-state=" + (member == NEWCOMER ? "existing" : "new"),
                "--listen-peer-urls=" + url(peerPorts.get(member)),
                "--initial-advertise-peer-urls=" + peerUrl(member, member),
                "--listen-client-urls=" + url(clientPorts.get(member)),
                "--advertise-client-urls=" + url(clientPorts.get(member)),
                "--max-txn-ops=" + server.putsPerTransaction,
                "--quota-backend-bytes=" + (2 * ((long) plan.mib << 20) + SPARE_QUOTA_BYTES)));
        return command;
    }

    /**
     * etcd's leader dials the newcomer to send its state. Hedgerow's members use a link that either end dialled, and try every
     * address that they hear of, so its founders advertise relays and tell only each other the direct addresses.
     */
    private String peerUrl(int knownTo, int of) {
        boolean relayed = of == NEWCOMER || (server == Server.HEDGEROW && (knownTo == NEWCOMER || knownTo == of));
        return url((relayed ? relayPorts : peerPorts).get(of));
    }

    private static String url(int port) {
        return "http://" + Loopback.HOST + ":" + port;
    }

    List<StoreMember> founders() {
        return members.subList(0, FOUNDERS);
    }

    StoreMember newcomer() {
        return members.get(NEWCOMER);
    }

    String newcomerUrl() {
        return peerUrl(NEWCOMER, NEWCOMER);
    }

    CuttableLink link() {
        return link;
    }

    void checkAlive() throws IOException {
        for (StoreMember member : members) member.checkAlive();
    }
}
