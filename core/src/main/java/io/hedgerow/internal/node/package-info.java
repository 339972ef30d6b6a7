/** One member: its identity, its peers, the directory and its many groups. */
@NullMarked
package io.hedgerow.internal.node;

import org.jspecify.annotations.NullMarked;
