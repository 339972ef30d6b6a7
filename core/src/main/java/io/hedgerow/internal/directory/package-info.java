/** The built-in group that records the cluster's members and groups, and this node's view of it. */
@NullMarked
package io.hedgerow.internal.directory;

import org.jspecify.annotations.NullMarked;
