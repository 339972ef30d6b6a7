/**
 * Whose data directory this is and which cluster it belongs to, with the guards that notice when it has been copied or
 * rolled back.
 */
@NullMarked
package io.hedgerow.internal.identity;

import org.jspecify.annotations.NullMarked;
