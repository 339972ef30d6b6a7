/** Measurements of what a node can bear: many groups, long logs, large states, overload and changes of protocol. */
@NullMarked
package io.hedgerow.lab.limits;

import org.jspecify.annotations.NullMarked;
