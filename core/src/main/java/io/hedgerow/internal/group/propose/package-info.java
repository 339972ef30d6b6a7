/** Gets this member's batches decided: numbering, pacing and resubmission. */
@NullMarked
package io.hedgerow.internal.group.propose;

import org.jspecify.annotations.NullMarked;
