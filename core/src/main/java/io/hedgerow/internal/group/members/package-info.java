/** Changes a group's voters and learners, readmits a member that may have forgotten votes, and calls on the witness. */
@NullMarked
package io.hedgerow.internal.group.members;

import org.jspecify.annotations.NullMarked;
