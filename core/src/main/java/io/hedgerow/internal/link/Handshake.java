package io.hedgerow.internal.link;

import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.identity.Identity;
import io.hedgerow.internal.identity.IdentityKeeper;
import io.hedgerow.internal.identity.RollbackGuard;
import io.hedgerow.internal.identity.Seed;
import io.hedgerow.internal.link.Link.Frame;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.shared.Turn;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The greetings on links that lead to no {@link Peer} yet. A link is admitted only when its other end is the node that
 * was dialled, if one was, and both ends run the same cluster. It stays open while either has no cluster, since
 * founding goes by these greetings. It belongs to the loop.
 */
public final class Handshake {
    private static final Logger LOG = LoggerFactory.getLogger(Handshake.class);

    private final NodeSettings settings;
    private final Seed seed;
    private final IdentityKeeper identity;
    private final DirectoryView directory;
    private final RollbackGuard guard;
    private final CertificateGuard certificates;
    private final Turn turn;
    private final Meters meters;
    private final Consumer<Hello> onForeignCluster;
    private String lastRefusal = "";

    /** Why this member would not pin a higher format level. Only admitted links are told. */
    List<String> objections = List.of();

    public Handshake(
            NodeSettings settings,
            Seed seed,
            IdentityKeeper identity,
            DirectoryView directory,
            RollbackGuard guard,
            CertificateGuard certificates,
            Turn turn,
            Meters meters,
            Consumer<Hello> onForeignCluster) {
        this.settings = settings;
        this.seed = seed;
        this.identity = identity;
        this.directory = directory;
        this.guard = guard;
        this.certificates = certificates;
        this.turn = turn;
        this.meters = meters;
        this.onForeignCluster = onForeignCluster;
    }

    void greet(Link link) {
        Identity self = identity.current();
        Hello other = link.hello;
        boolean doubted = guard.doubt() != Trust.NO_DOUBT;
        Hello hello = new Hello(
                offer(),
                self.name(),
                self.storageId(),
                settings.advertisedAddress(),
                settings.witness() ? "" : settings.clientAddress(),
                self.phase(),
                self.roster(),
                settings.founders(),
                seed,
                other != null && lists(other),
                other != null && other.isRunning() && self.isRunning(),
                new Hello.Standing(
                        self.token(),
                        guard.run(),
                        doubted,
                        link.isAdmitted() ? objections : List.of(),
                        settings.zone(),
                        settings.witness()));
        link.owesGreeting = !link.send(Frame.HELLO, hello::write);
        turn.request();
    }

    /** The levels that this node speaks. One that has pinned a level admits no node that lacks it. */
    Hello.Offer offer() {
        return new Hello.Offer(identity.current().level(), settings.newestLevel());
    }

    /** Takes in a greeting. Returns false if it is not from the expected node, and the link has been closed. */
    boolean onHello(Link link, Hello hello) {
        boolean first = link.hello == null;
        link.greeted(hello, settings.newestLevel());
        link.silentTicks = 0;
        if (hello.storageId() == identity.current().storageId()
                || (link.dialled != null && !link.dialled.equals(hello.name()))) {
            String expected = link.dialled == null ? "another member" : "'" + link.dialled + "'";
            refuse(link, "it is '" + hello.name() + "' and not " + expected);
            return false;
        }
        // Only now is it known whom to tell whether they are listed, and a refusal must reach both ends.
        if (first) greet(link);
        return true;
    }

    /** Whether a link may be admitted now. If both ends run a cluster and it may not, it has been closed. */
    boolean admits(Link link, Hello hello) {
        Identity self = identity.current();
        if (!self.isRunning() || !hello.isRunning()) return false;
        if (self.roster().equals(hello.roster())) return certificates.admits(link, hello);
        meters.count("link.foreign_cluster");
        refuse(
                link,
                "it is '" + hello.name() + "' of " + hello.roster().describeCluster() + ", and this is '" + self.name()
                        + "' of " + self.roster().describeCluster());
        onForeignCluster.accept(hello);
        return false;
    }

    /** Whether this node's cluster has, or expects, a member like the other. */
    private boolean lists(Hello other) {
        return directory.membership().seatFor(other.name(), other.address()) != null
                || (!directory.isReplayed() && identity.current().addresses().containsKey(other.name()));
    }

    private void refuse(Link link, String why) {
        if (!why.equals(lastRefusal)) LOG.warn("Refused the node at {}: {}", link.remote(), why);
        lastRefusal = why;
        link.close();
    }
}
