/** The parts that an application may replace: the log store, the transport and the metrics sink. */
@NullMarked
package io.hedgerow.spi;

import org.jspecify.annotations.NullMarked;
