package io.hedgerow.lab.testbed;

import java.time.Duration;

/**
 * What a simulated machine charges.
 *
 * @param perTransfer processor time for each write to or read from a connection
 * @param nanosPerByte processor time for each byte sent or received
 */
public record Hardware(Duration perTransfer, double nanosPerByte, long bytesPerSecond, Duration sync) {
    /** Slower than a server, so that it saturates at loads that can be simulated in seconds. */
    public static final Hardware STANDARD =
            new Hardware(Duration.ofNanos(20_000), 50, 125_000_000, Duration.ofNanos(500_000));

    /** The same machine with a processor that takes this many times as long. */
    public Hardware slowedBy(double factor) {
        Duration slower = Duration.ofNanos(Math.round(perTransfer.toNanos() * factor));
        return new Hardware(slower, nanosPerByte * factor, bytesPerSecond, sync);
    }

    long processorNanos(int bytes) {
        return perTransfer.toNanos() + Math.round(bytes * nanosPerByte);
    }
}
