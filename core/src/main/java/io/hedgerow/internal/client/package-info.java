/** Both ends of the client port: the remote client, and the part of a node that serves it. */
@NullMarked
package io.hedgerow.internal.client;

import org.jspecify.annotations.NullMarked;
