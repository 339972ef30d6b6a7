/** What commands can reach beside their machine, and what the group remembers of them: time, timers, versions and keys. */
@NullMarked
package io.hedgerow.internal.group.context;

import org.jspecify.annotations.NullMarked;
