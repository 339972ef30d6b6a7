/** A plan as text, JSON and a page. */
@NullMarked
package io.hedgerow.planner.internal.output;

import org.jspecify.annotations.NullMarked;
