package io.hedgerow.sim.internal.check;

import io.hedgerow.sim.SimulatedClient;
import io.hedgerow.sim.SimulatedMember;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** The process that makes a call: one run of a member, or a remote client. */
record Caller(String name, BooleanSupplier dead, BooleanSupplier frozen, Duration timeout) {
    static Caller of(SimulatedMember member, Duration timeout) {
        return new Caller(member.name(), member.deathWatch(), member::isFrozen, timeout);
    }

    static Caller of(SimulatedClient client) {
        return new Caller(client.name(), client::isDead, () -> false, client.callTimeout());
    }
}
