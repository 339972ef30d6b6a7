package io.hedgerow.sim.internal.kit;

import java.time.Instant;

/** What a command did through its context. */
public sealed interface Effect {
    record Schedule(String id, Instant at, byte[] command) implements Effect {}

    record Cancel(String id) implements Effect {}

    record Publish(byte[] event) implements Effect {}
}
