/** Builds one member from its parts, starts it from what is on disk or in a backup, and stops it. */
@NullMarked
package io.hedgerow.internal.node;

import org.jspecify.annotations.NullMarked;
