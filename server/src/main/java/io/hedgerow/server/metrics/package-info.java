/** What {@code /metrics} shows. Serving only adds to counters: all else is worked out when the page is asked for. */
@NullMarked
package io.hedgerow.server.metrics;

import org.jspecify.annotations.NullMarked;
