package io.hedgerow.internal.link;

import io.hedgerow.internal.identity.Roster;
import io.hedgerow.spi.Transport;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps dialling each member that has no link, through every address known for it in turn. It belongs to the loop. */
final class Dialer {
    private static final Logger LOG = LoggerFactory.getLogger(Dialer.class);
    private static final int MAX_BACKOFF_TICKS = 5;

    private static final class Target {
        int attempts;
        int waitTicks;
        boolean dialling;
    }

    private final Transport transport;
    private final BiFunction<Transport.Connection, String, Transport.Receiver> onOpened;
    private final Consumer<String> onFailed;
    private final Map<String, Target> targets = new TreeMap<>();

    Dialer(
            Transport transport,
            BiFunction<Transport.Connection, String, Transport.Receiver> onOpened,
            Consumer<String> onFailed) {
        this.onFailed = onFailed;
        this.transport = transport;
        this.onOpened = onOpened;
    }

    /**
     * @param unlinked the addresses of each name that wants a link, the most trusted first
     * @param roster a sole founder is dialled at every tick, since if it returns empty it listens only briefly for its
     *     cluster before it founds another
     */
    void tick(Map<String, List<String>> unlinked, Roster roster) {
        if (targets.isEmpty() && unlinked.isEmpty()) return;
        targets.entrySet().removeIf(entry -> !entry.getValue().dialling && !unlinked.containsKey(entry.getKey()));
        unlinked.forEach((name, addresses) -> {
            Target target = targets.computeIfAbsent(name, key -> new Target());
            if (!target.dialling && --target.waitTicks <= 0) dial(name, target, addresses, roster.isSoleFounder(name));
        });
    }

    /** Dials a member that has just come to be wanted, without waiting for the tick. */
    void begin(String name, List<String> addresses) {
        if (addresses.isEmpty() || targets.containsKey(name)) return;
        Target target = new Target();
        targets.put(name, target);
        dial(name, target, addresses, false);
    }

    private void dial(String name, Target target, List<String> addresses, boolean eager) {
        String address = addresses.get(target.attempts++ % addresses.size());
        target.waitTicks = eager ? 0 : Math.min(MAX_BACKOFF_TICKS, target.attempts / 4);
        target.dialling = true;
        transport.connect(
                address,
                connection -> {
                    target.dialling = false;
                    return onOpened.apply(connection, name);
                },
                failure -> {
                    target.dialling = false;
                    if (target.attempts >= addresses.size()) onFailed.accept(name);
                    // Once in about a minute, and not at once, since members seldom start at the same instant.
                    if (target.attempts % (eager ? 60 * MAX_BACKOFF_TICKS : 60) == 10)
                        LOG.warn("Cannot reach '{}' at {}: {}", name, address, failure.getMessage());
                });
    }
}
