/**
 * The seam between the runtime and the consensus protocols, and the parts that protocols share.
 *
 * <p>A group's log is a row of numbered <em>slots</em>, and each slot decides one {@link Value}. The <em>prefix</em> is
 * the last slot with no undecided slot before it. A protocol is an {@link Algorithm}, which starts one {@link Core} on
 * each member. The runtime gives a core its events, and the core acts only through its {@link Host}.
 *
 * <p>A core, and every object that it makes, belongs to the thread that steps its replica. Messages and values are
 * immutable, and may cross threads.
 */
@NullMarked
package io.hedgerow.internal.consensus;

import org.jspecify.annotations.NullMarked;
