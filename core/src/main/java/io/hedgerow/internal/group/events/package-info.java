/** The events that state machines publish, and their way to subscribers. */
@NullMarked
package io.hedgerow.internal.group.events;

import org.jspecify.annotations.NullMarked;
