package io.hedgerow.internal.node;

import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.identity.IdentityKeeper;
import io.hedgerow.internal.identity.PeerMarks;
import io.hedgerow.internal.identity.RollbackGuard;
import io.hedgerow.internal.identity.Seed;
import io.hedgerow.internal.link.CertificateGuard;
import io.hedgerow.internal.link.Handshake;
import io.hedgerow.internal.link.Hello;
import io.hedgerow.internal.link.MarkExchange;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.link.PeerGauges;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.spi.Transport;
import java.util.function.LongSupplier;

/**
 * Builds a member's {@link Mesh}, with the handshake and the guards that it rests on. A witness and a member with replicas
 * must greet and check each other alike, so both get their links here. The owner ticks, flushes and closes the parts.
 */
final class NodeLinks {
    /** What the links and their guards need of the member. It is called on the loop. */
    interface Owner extends Mesh.Owner {
        /** As {@link RollbackGuard.Owner#doubted}. */
        void doubted();

        /** As {@link RollbackGuard.Owner#mayVote}. */
        void mayVote();

        /** A node that runs another cluster has greeted this one, and has been refused. */
        void metForeignCluster(Hello other);
    }

    /**
     * What the member knows of itself and of the others.
     *
     * @param durableRecord how far its own synced state has got, which it reports to the others as its mark
     */
    record Memory(
            IdentityKeeper identity,
            PeerMarks peerMarks,
            DirectoryView directory,
            Seed seed,
            LongSupplier durableRecord) {}

    final RollbackGuard guard;
    final CertificateGuard certificates;
    final Mesh mesh;
    private final Owner owner;

    NodeLinks(
            Owner owner,
            NodeSettings settings,
            Environment environment,
            Transport transport,
            Memory memory,
            Turn turn,
            Meters meters,
            PeerGauges gauges) {
        this.owner = owner;
        IdentityKeeper identity = memory.identity();
        DirectoryView directory = memory.directory();
        guard = new RollbackGuard(new GuardOwner(), identity, environment.random(), meters);
        certificates = new CertificateGuard(settings.peers(), identity, directory, meters);
        Handshake handshake = new Handshake(
                settings,
                memory.seed(),
                identity,
                directory,
                guard,
                certificates,
                turn,
                meters,
                owner::metForeignCluster);
        MarkExchange marks = new MarkExchange(memory.peerMarks(), guard, memory.durableRecord());
        mesh = new Mesh(
                owner,
                settings.peers(),
                identity,
                directory,
                handshake,
                marks,
                transport,
                environment.loop(),
                turn,
                meters,
                gauges);
    }

    private final class GuardOwner implements RollbackGuard.Owner {
        @Override
        public void doubted() {
            owner.doubted();
        }

        @Override
        public void mayVote() {
            owner.mayVote();
        }

        @Override
        public boolean isInTouchWith(String member) {
            return mesh.isInTouchWith(member);
        }

        @Override
        public boolean hasRecalled(long member) {
            return mesh.peers().hasRecalled(member);
        }

        @Override
        public boolean isDoubted(long member) {
            return mesh.peers().isDoubted(member);
        }
    }
}
