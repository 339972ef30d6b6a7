/**
 * What a member does as part of a cluster: founding it, hosting its groups, and changing its members and format level.
 */
@NullMarked
package io.hedgerow.internal.cluster;

import org.jspecify.annotations.NullMarked;
