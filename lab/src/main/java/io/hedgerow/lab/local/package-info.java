/** Real clusters on this machine, which leave nothing behind. */
@NullMarked
package io.hedgerow.lab.local;

import org.jspecify.annotations.NullMarked;
