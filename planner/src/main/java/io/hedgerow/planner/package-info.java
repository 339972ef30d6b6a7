/** Plans a deployment: ranks protocols and leader sites from a matrix of round trips and a load. */
@NullMarked
package io.hedgerow.planner;

import org.jspecify.annotations.NullMarked;
