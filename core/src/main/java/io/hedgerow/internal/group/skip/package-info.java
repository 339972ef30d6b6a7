/** Asks every member about a command before an operator may skip it. */
@NullMarked
package io.hedgerow.internal.group.skip;

import org.jspecify.annotations.NullMarked;
