/** What a group has decided, and all that follows from that alone. It knows no thread, disk or network. */
@NullMarked
package io.hedgerow.internal.history;

import org.jspecify.annotations.NullMarked;
