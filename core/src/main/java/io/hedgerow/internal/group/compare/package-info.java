/** Compares the replicas' states, and stops one that differs from serving. */
@NullMarked
package io.hedgerow.internal.group.compare;

import org.jspecify.annotations.NullMarked;
