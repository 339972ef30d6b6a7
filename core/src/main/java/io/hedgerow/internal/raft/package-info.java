/** Raft, after Ongaro's dissertation "Consensus: Bridging Theory and Practice", to which section numbers refer. */
@NullMarked
package io.hedgerow.internal.raft;

import org.jspecify.annotations.NullMarked;
