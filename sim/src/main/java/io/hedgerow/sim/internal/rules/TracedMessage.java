package io.hedgerow.sim.internal.rules;

import org.jspecify.annotations.Nullable;

/**
 * A core's message, with what is known of its sending. Only the message goes on the wire.
 *
 * @param sender null once it has been on the wire
 * @param lastWrite the sender's last write when it made the message, if that was not durable then
 */
record TracedMessage<M>(
        M message,
        @Nullable CoreChecker sender,
        long to,
        @Nullable Write lastWrite) {}
