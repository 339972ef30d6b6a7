/** Checks the protocols' rules step by step, long before a broken one would do harm that a user could see. */
@NullMarked
package io.hedgerow.sim.internal.rules;

import org.jspecify.annotations.NullMarked;
