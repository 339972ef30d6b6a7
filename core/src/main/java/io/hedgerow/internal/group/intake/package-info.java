/** Users' calls, from their admission until their futures complete. */
@NullMarked
package io.hedgerow.internal.group.intake;

import org.jspecify.annotations.NullMarked;
