/** What all the groups of one node share: turns of the loop, budgets, meters, and their view of the other members. */
@NullMarked
package io.hedgerow.internal.shared;

import org.jspecify.annotations.NullMarked;
