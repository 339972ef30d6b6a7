package io.hedgerow.sim.internal.run;

import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Link;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Blocks links for a while. */
final class Cuts {
    /** One direction between two members. */
    record Route(SimulatedMember from, SimulatedMember to) {
        @Override
        public String toString() {
            return from + ">" + to;
        }
    }

    private final SimulatedCluster cluster;
    private boolean over;

    Cuts(SimulatedCluster cluster) {
        this.cluster = cluster;
    }

    /** The routes from one side to the other; whoever is on both counts as on the smaller. */
    static List<Route> between(List<SimulatedMember> from, List<SimulatedMember> to, boolean andBack) {
        List<Route> routes = new ArrayList<>();
        for (SimulatedMember sender : from) {
            for (SimulatedMember receiver : to) {
                if (from.size() <= to.size() ? from.contains(receiver) : to.contains(sender)) continue;
                routes.add(new Route(sender, receiver));
                if (andBack) routes.add(new Route(receiver, sender));
            }
        }
        return routes;
    }

    /** With {@code reset}, what was held back is lost in the end. Otherwise it arrives late. */
    void block(List<Route> routes, Duration spell, boolean reset) {
        if (cluster.tracing()) cluster.note("net", "blocks " + routes);
        for (Route route : routes) link(route).block();
        cluster.schedule(spell, () -> {
            if (over) return;
            if (cluster.tracing()) cluster.note("net", (reset ? "resets and unblocks " : "unblocks ") + routes);
            for (Route route : routes) {
                if (reset) link(route).resetConnections();
                link(route).unblock();
            }
        });
    }

    /** Unblocks every link, and leaves alone whatever is blocked later. */
    void end() {
        over = true;
        cluster.heal();
    }

    /** Every link between two members. */
    List<Link> links() {
        List<Link> links = new ArrayList<>();
        for (SimulatedMember from : cluster.members()) {
            for (SimulatedMember to : cluster.members()) {
                if (from != to) links.add(link(new Route(from, to)));
            }
        }
        return links;
    }

    private Link link(Route route) {
        return cluster.link(route.from.name(), route.to.name());
    }
}
