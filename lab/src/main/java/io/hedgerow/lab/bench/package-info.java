/** Closed-loop load on a Hedgerow cluster in one JVM. */
@NullMarked
package io.hedgerow.lab.bench;

import org.jspecify.annotations.NullMarked;
