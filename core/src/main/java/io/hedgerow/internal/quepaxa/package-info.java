/**
 * QuePaxa (Tennage, Basescu et al., SOSP 2023), made durable and pipelined. docs/quepaxa.md is the guide.
 *
 * <p>Every voter is a <em>recorder</em>, which stores proposals, and may be a <em>proposer</em>. A follower that has
 * waited too long <em>hedges</em>: it proposes beside the leader, where another protocol would hold an election. A
 * <em>bid</em> is such a proposal in a new slot, and may carry a change of leader. A <em>plea</em> asks all the other
 * voters to get the sender's batches decided.
 *
 * <p>Start at {@link QuePaxaCore}. A core and all its parts belong to the thread that steps its replica.
 */
@NullMarked
package io.hedgerow.internal.quepaxa;

import org.jspecify.annotations.NullMarked;
