/** The loop's part in a group's time, timers and versions. */
@NullMarked
package io.hedgerow.internal.group.stamp;

import org.jspecify.annotations.NullMarked;
