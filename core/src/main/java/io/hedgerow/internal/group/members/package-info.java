/** Changes a group's voters and learners, and readmits a member that may have forgotten votes. */
@NullMarked
package io.hedgerow.internal.group.members;

import org.jspecify.annotations.NullMarked;
