/**
 * Multi-Paxos: any voter may propose, and one whose ballot holds skips the first phase. Start at {@link PaxosCore}.
 * A core and all its parts belong to the thread that steps its replica.
 */
@NullMarked
package io.hedgerow.internal.paxos;

import org.jspecify.annotations.NullMarked;
