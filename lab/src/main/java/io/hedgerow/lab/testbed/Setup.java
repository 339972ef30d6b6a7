package io.hedgerow.lab.testbed;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.report.ProtocolNames;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A group to put on a {@link Testbed}, with one member at each site. What is not named here keeps its default.
 *
 * @param patience QuePaxa's hedging delay, or another protocol's timeout; empty for the default
 */
public record Setup(RoundTrips sites, Protocol protocol, boolean agreeOnIds, Optional<Duration> patience) {

    public static Setup of(RoundTrips sites, Protocol protocol) {
        return new Setup(sites, protocol, true, Optional.empty());
    }

    public Setup withoutIds() {
        return new Setup(sites, protocol, false, patience);
    }

    public Setup withPatience(Duration wait) {
        return new Setup(sites, protocol, agreeOnIds, Optional.of(wait));
    }

    /** What charts call it. */
    public String label() {
        String name = ProtocolNames.of(protocol);
        return agreeOnIds ? name : name + " without ids";
    }

    /** Gives the patience, if any, to whichever setting the protocol reads. */
    void applyPatience(Consumer<Duration> hedgingDelay, Consumer<Duration> timeout) {
        patience.ifPresent(protocol == Protocol.QUEPAXA ? hedgingDelay : timeout);
    }
}
