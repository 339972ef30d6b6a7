/** A three-member cluster in one process, for trying things out, with faults at the press of a button. */
@NullMarked
package io.hedgerow.server.dev;

import org.jspecify.annotations.NullMarked;
