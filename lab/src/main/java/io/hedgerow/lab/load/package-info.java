/** The commands, the state machine and the closed-loop client that every measurement shares. */
@NullMarked
package io.hedgerow.lab.load;

import org.jspecify.annotations.NullMarked;
