/** The folders of state machines that keep their state on disk, and what is known of the files in them. */
@NullMarked
package io.hedgerow.internal.checkpoint;

import org.jspecify.annotations.NullMarked;
