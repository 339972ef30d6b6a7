package io.hedgerow.peers;

import io.hedgerow.lab.local.Loopback;
import io.hedgerow.lab.local.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** A system to compare with. */
enum Peer {
    JRAFT(1),
    RATIS(1),
    AERON(AeronReplica.PORTS),
    ETCD(2),
    /** Hedgerow's own server, under the same client as etcd. */
    SERVE(2);

    private static final int MEMBERS = 3;

    private final int portsPerMember;

    Peer(int portsPerMember) {
        this.portsPerMember = portsPerMember;
    }

    ReplicaSet start(Workspace workspace) throws IOException {
        List<Integer> free = Loopback.freePorts(MEMBERS * portsPerMember);
        List<List<Integer>> ports = IntStream.range(0, MEMBERS)
                .mapToObj(member -> free.subList(member * portsPerMember, (member + 1) * portsPerMember))
                .toList();
        List<Replica> replicas = new ArrayList<>();
        for (int member = 0; member < MEMBERS; member++) {
            Path directory = Files.createDirectory(workspace.directory().resolve("member-" + member));
            Seat seat = new Seat(member, directory, ports);
            replicas.add(workspace.own(
                    switch (this) {
                        case JRAFT -> new JraftReplica(seat);
                        case RATIS -> new RatisReplica(seat);
                        case AERON -> new AeronReplica(seat);
                        case ETCD -> new EtcdReplica(seat, List.of("etcd"));
                        case SERVE -> new EtcdReplica(seat, List.of(PeerRun.LAUNCHER, "serve"));
                    }));
        }
        return new ReplicaSet(replicas);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
