/** The division of a server's heap, and the accounts that hold each use to its share. */
@NullMarked
package io.hedgerow.server.memory;

import org.jspecify.annotations.NullMarked;
