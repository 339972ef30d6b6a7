/** Programs that embed Hedgerow. */
@NullMarked
package io.hedgerow.examples;

import org.jspecify.annotations.NullMarked;
