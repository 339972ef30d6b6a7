package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.util.function.BiConsumer;

/** What a protocol's {@link Rules} may see of the core whose step they judge. */
final class CoreView {
    final Host<?> host;
    final Agreed agreed;
    final long self;

    /** Whether the core is acting on a message. */
    boolean receiving;

    private final BiConsumer<Promise, String> report;

    CoreView(Host<?> host, Agreed agreed, BiConsumer<Promise, String> report) {
        this.host = host;
        this.agreed = agreed;
        this.report = report;
        self = host.self();
    }

    void broke(Promise promise, String what) {
        report.accept(promise, what);
    }
}
