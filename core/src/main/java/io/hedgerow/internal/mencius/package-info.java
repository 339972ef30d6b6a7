/**
 * Mencius: the slots are dealt out in turn, so that every voter leads its own share. The paper's words are used here. A
 * slot's <em>owner</em> either <em>suggests</em> a command in it or <em>skips</em> it, which makes it a no-op. If the
 * owner does neither, another voter <em>revokes</em> the slot by running both phases of Paxos.
 *
 * <p>Start at {@link MenciusCore}. A core and all its parts belong to the thread that steps its replica.
 */
@NullMarked
package io.hedgerow.internal.mencius;

import org.jspecify.annotations.NullMarked;
