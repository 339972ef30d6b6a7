/** What a caller and the member that serves it say to each other. */
@NullMarked
package io.hedgerow.internal.client.protocol;

import org.jspecify.annotations.NullMarked;
