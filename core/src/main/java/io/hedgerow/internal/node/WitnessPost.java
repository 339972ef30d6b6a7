package io.hedgerow.internal.node;

import io.hedgerow.api.Member;
import io.hedgerow.internal.cluster.Founding;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.identity.Identity;
import io.hedgerow.internal.identity.IdentityKeeper;
import io.hedgerow.internal.identity.PeerMarks;
import io.hedgerow.internal.identity.RollbackGuard;
import io.hedgerow.internal.identity.Seed;
import io.hedgerow.internal.link.CertificateGuard;
import io.hedgerow.internal.link.Hello;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.link.PeerGauges;
import io.hedgerow.internal.node.NodeLinks.Memory;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Topic;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.spi.Transport;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A witness under one storage id: its identity, its links and its desk. It belongs to the loop. */
final class WitnessPost {
    final Mesh mesh;
    final IdentityKeeper identity;
    private final Environment environment;
    private final DirectoryView directory;
    private final Lifecycle lifecycle;
    private final Founding founding;
    private final PeerMarks peerMarks;
    private final RollbackGuard guard;
    private final CertificateGuard certificates;
    private final WitnessDesk desk;
    private final String address;
    private boolean addressChecked;

    WitnessPost(
            NodeSettings settings,
            Environment environment,
            Transport transport,
            WitnessState stored,
            DirectoryView directory,
            Lifecycle lifecycle,
            Meters meters,
            PeerGauges gauges) {
        this.environment = environment;
        this.directory = directory;
        this.lifecycle = lifecycle;
        address = settings.advertisedAddress();
        Loop loop = environment.loop();
        Executor files = environment.fileWorker();
        Turn turn = new Turn(loop);
        identity = new IdentityKeeper(stored.identity(), loop, files, environment.disk(), lifecycle::storageFailed);
        peerMarks = new PeerMarks(stored.marks(), loop, files, environment.disk(), lifecycle::storageFailed);
        founding = new Founding(settings, Seed.NONE);
        Memory memory = new Memory(identity, peerMarks, directory, Seed.NONE, this::syncs);
        NodeLinks links =
                new NodeLinks(new LinksOwner(), settings, environment, transport, memory, turn, meters, gauges);
        guard = links.guard;
        certificates = links.certificates;
        mesh = links.mesh;
        mesh.listen(Topic.WITNESS, (from, in) -> briefed(from, Membership.read(in, Levels.SECOND)));
        turn.onEnd(mesh::flush);
        desk = new WitnessDesk(mesh.peers(), guard, stored.table(), environment, meters, lifecycle::storageFailed);
    }

    void tick() {
        mesh.tick();
        guard.tick();
        certificates.tick();
        founding.tick();
        advance();
        Identity self = identity.current();
        if (!self.isRunning()) return;
        if (directory.clusterId() == 0) directory.begin(self.roster());
        Membership membership = directory.membership();
        if (isSeated()) lifecycle.becomeReady();
        peerMarks.tick(membership.retired().keySet());
        // The next start must hear from the voters before it grants. Until a briefing, only the founders are known.
        Map<String, String> voters = new TreeMap<>();
        for (Membership.Seat seat : membership.seats()) {
            if (seat.role() == Member.Role.VOTER && seat.isTaken()) voters.put(seat.name(), seat.address());
        }
        boolean news = directory.isReplayed() || self.addresses().isEmpty();
        if (news && !voters.equals(self.addresses())) identity.change(self.knowing(voters), () -> {});
    }

    /** Whether a voter has seen this witness further on than it is. */
    boolean hasGoneBack() {
        return guard.doubt() != Trust.NO_DOUBT;
    }

    boolean isSettled() {
        return isSeated() && guard.mayReportProgress() && desk.table.isSynced();
    }

    /** What keeps this witness from being of use, or nothing. */
    String problem() {
        if (!identity.current().isRunning()) return "is waiting for " + founding.waitingFor();
        if (!isSeated()) return "is waiting for the voters to admit it";
        if (!desk.table.obstacle().isEmpty()) return "can grant nothing: " + desk.table.obstacle();
        boolean reachesVoter = directory.membership().plan().voters().stream().anyMatch(mesh.peers()::reachable);
        return reachesVoter ? "" : "reaches no voter";
    }

    /** The future completes once all that it has seen of the others is saved. */
    CompletableFuture<@Nullable Void> close() {
        desk.table.close();
        mesh.close();
        return peerMarks.close();
    }

    private boolean isSeated() {
        return directory.membership().seatOf(mesh.self()) != null;
    }

    private long syncs() {
        return desk.table.syncs();
    }

    private void briefed(long by, Membership membership) {
        if (directory.clusterId() == 0) directory.begin(identity.current().roster());
        if (membership.version() < directory.membership().version()) return;
        directory.learn(membership);
        directory.markReplayed();
        // Once for each start, so that it does not undo an address that an operator sets ahead of a move.
        Membership.Seat seat = membership.seatOf(mesh.self());
        if (addressChecked || seat == null) return;
        addressChecked = seat.address().equals(address);
        if (!addressChecked) mesh.sendToNode(by, Topic.WITNESS, out -> {});
    }

    /** Takes the next step of founding or joining. The others hear of a step only once it is on the disk. */
    private void advance() {
        Identity current = identity.current();
        if (lifecycle.isStopping() || current.isRunning()) return;
        Identity next = founding.next(current, mesh.greetings(true), mesh.greetings(false));
        if (!founding.flaw().isEmpty()) lifecycle.stopForGood(founding.flaw());
        if (next.phase() == current.phase()) return;
        identity.change(next, () -> {
            if (lifecycle.isStopping()) return;
            mesh.identityChanged();
            advance();
        });
    }

    private final class LinksOwner implements NodeLinks.Owner {
        @Override
        public void doubted() {}

        @Override
        public void mayVote() {}

        @Override
        public void metForeignCluster(Hello other) {}

        @Override
        public void greeted() {
            advance();
        }

        @Override
        public void dismissed(String why) {
            lifecycle.leave(why);
        }

        @Override
        public void reachabilityChanged(long member) {
            if (mesh.peers().reachable(member)) desk.reached(member);
        }

        @Override
        public void admitted() {}

        @Override
        public void groupMessage(long from, long group, Decoder in) {
            desk.receive(from, group, in);
        }

        /** No write waits for a witness's disk, so it must not count as a slow one. */
        @Override
        public long syncNanos() {
            return 0;
        }

        @Override
        public long timeOfDayMicros() {
            return environment.timeOfDayMicros();
        }
    }
}
