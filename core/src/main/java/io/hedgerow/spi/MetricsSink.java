package io.hedgerow.spi;

import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Receives a node's measurements. Meters are looked up once and kept, and are used from several threads, so they must
 * be thread-safe and quick. Tags alternate key and value.
 */
public interface MetricsSink {
    /** Discards everything. */
    MetricsSink NONE = new MetricsSink() {};

    /** Returns what adds to a count. */
    default LongConsumer counter(String name, String... tags) {
        return amount -> {};
    }

    /** Returns what records a duration in nanoseconds. */
    default LongConsumer timer(String name, String... tags) {
        return nanos -> {};
    }

    /** Registers a value that may be read from any thread. */
    default void gauge(String name, LongSupplier value, String... tags) {}

    /** Drops a meter whose subject is gone, such as a removed member. It may be asked for again later. */
    default void remove(String name, String... tags) {}
}
