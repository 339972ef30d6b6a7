/** What every part of a replica stands on: its share of the loop, its role, and its way to the other replicas. */
@NullMarked
package io.hedgerow.internal.group.base;

import org.jspecify.annotations.NullMarked;
