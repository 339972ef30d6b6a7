/** Byte streams over the links between members, so that one can call another without a client port. */
@NullMarked
package io.hedgerow.internal.client.tunnel;

import org.jspecify.annotations.NullMarked;
