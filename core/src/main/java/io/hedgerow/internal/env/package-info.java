/** Everything that a node takes from outside: clock, threads, randomness and files. The simulator fakes this alone. */
@NullMarked
package io.hedgerow.internal.env;

import org.jspecify.annotations.NullMarked;
