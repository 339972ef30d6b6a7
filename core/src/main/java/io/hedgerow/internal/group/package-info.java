/** One group on one member: builds a replica from the parts in the packages below, and offers it to users. */
@NullMarked
package io.hedgerow.internal.group;

import org.jspecify.annotations.NullMarked;
