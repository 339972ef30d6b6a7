package io.hedgerow.sim.internal.world;

import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The links between computers, and who has which address. */
public final class Network {
    private record Route(String from, String to) {}

    private final Map<Route, SimulatedLink> links = new LinkedHashMap<>();
    private final Map<String, SimulatedTransport> lastListeners = new HashMap<>();
    private final Consumer<? super SimulatedLink> defaults;

    /** Each link is passed to {@code defaults} before its first use. */
    public Network(Consumer<? super SimulatedLink> defaults) {
        this.defaults = defaults;
    }

    public SimulatedLink link(SimulatedComputer from, SimulatedComputer to) {
        return links.computeIfAbsent(new Route(from.name(), to.name()), route -> {
            SimulatedLink link = new SimulatedLink(from, to);
            defaults.accept(link);
            return link;
        });
    }

    /** The links that have been used or asked for. */
    public List<SimulatedLink> links() {
        return List.copyOf(links.values());
    }

    void bind(String address, SimulatedTransport transport) throws IOException {
        SimulatedTransport last = lastListeners.get(address);
        if (last != null && last.isOpen()) throw new IOException("cannot listen at " + address + ": it is in use");
        lastListeners.put(address, transport);
    }

    @Nullable
    SimulatedTransport lastListener(String address) {
        return lastListeners.get(address);
    }
}
