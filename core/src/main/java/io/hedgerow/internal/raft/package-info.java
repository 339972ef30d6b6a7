/**
 * Raft, after Ongaro's dissertation "Consensus: Bridging Theory and Practice", to which section numbers refer. Start at
 * {@link RaftCore}. A core and all its parts belong to the thread that steps its replica.
 */
@NullMarked
package io.hedgerow.internal.raft;

import org.jspecify.annotations.NullMarked;
