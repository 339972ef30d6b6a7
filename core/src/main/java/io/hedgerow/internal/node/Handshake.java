package io.hedgerow.internal.node;

import io.hedgerow.internal.group.Meters;
import io.hedgerow.internal.group.Turn;
import io.hedgerow.internal.node.Link.Frame;
import io.hedgerow.internal.settings.NodeSettings;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The greetings on links that lead to no {@link Peer} yet. A link is admitted only when its other end is the node that
 * was dialled, if one was, and both ends run the same cluster. It stays open while either has no cluster, since
 * {@link Founding} goes by these greetings.
 */
final class Handshake {
    private static final Logger LOG = LoggerFactory.getLogger(Handshake.class);

    /** What the handshake needs of the node. */
    interface Owner {
        Identity identity();

        /** Whether this node's cluster has, or expects, a member like the other. */
        boolean lists(Hello other);

        /** Only an admitted link is told more than a stranger needs. */
        Hello.Standing standing(boolean admitted);

        /** Whether the other end's certificate is good for the peer port. If not, the link has been closed. */
        boolean admits(Link link, Hello hello);

        void greeted();

        void metForeignCluster(Hello other);
    }

    private final Owner owner;
    private final NodeSettings settings;
    private final Founding founding;
    private final Turn turn;
    private final Meters meters;
    private final BiConsumer<Link, Hello> admit;
    private String lastRefusal = "";

    Handshake(
            Owner owner,
            NodeSettings settings,
            Founding founding,
            Turn turn,
            Meters meters,
            BiConsumer<Link, Hello> admit) {
        this.owner = owner;
        this.settings = settings;
        this.founding = founding;
        this.turn = turn;
        this.meters = meters;
        this.admit = admit;
    }

    void greet(Link link) {
        Identity self = owner.identity();
        Hello other = link.hello;
        Hello hello = new Hello(
                offer(),
                self.name(),
                self.storageId(),
                settings.advertisedAddress(),
                settings.clientAddress(),
                self.phase(),
                self.roster(),
                founding.founders(),
                founding.seed(),
                other != null && owner.lists(other),
                other != null && other.isRunning() && self.isRunning(),
                owner.standing(link.peer != null));
        link.owesGreeting = !link.send(Frame.HELLO, hello::write);
        turn.request();
    }

    /** The levels that this node speaks. One that has pinned a level admits no node that lacks it. */
    Hello.Offer offer() {
        return new Hello.Offer(owner.identity().level(), settings.newestLevel());
    }

    void onHello(Link link, Hello hello) {
        boolean first = link.hello == null;
        link.greeted(hello, settings.newestLevel());
        link.silentTicks = 0;
        if (hello.storageId() == owner.identity().storageId()
                || (link.dialled != null && !link.dialled.equals(hello.name()))) {
            String expected = link.dialled == null ? "another member" : "'" + link.dialled + "'";
            refuse(link, "it is '" + hello.name() + "' and not " + expected);
            return;
        }
        // Only now is it known whom to tell whether they are listed, and a refusal must reach both ends.
        if (first) greet(link);
        consider(link, hello);
        owner.greeted();
    }

    /** Admits or refuses a link, if both ends run a cluster by now. */
    void consider(Link link, Hello hello) {
        Identity self = owner.identity();
        if (!self.isRunning() || !hello.isRunning()) return;
        if (self.roster().equals(hello.roster())) {
            if (owner.admits(link, hello)) admit.accept(link, hello);
            return;
        }
        meters.count("link.foreign_cluster");
        refuse(
                link,
                "it is '" + hello.name() + "' of " + hello.roster().describeCluster() + ", and this is '" + self.name()
                        + "' of " + self.roster().describeCluster());
        owner.metForeignCluster(hello);
    }

    private void refuse(Link link, String why) {
        if (!why.equals(lastRefusal)) LOG.warn("Refused the node at {}: {}", link.remote(), why);
        lastRefusal = why;
        link.close();
    }
}
