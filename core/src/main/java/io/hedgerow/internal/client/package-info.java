/** Both ends of a call that travels: the remote client or a member that calls a placed group, and who serves them. */
@NullMarked
package io.hedgerow.internal.client;

import org.jspecify.annotations.NullMarked;
