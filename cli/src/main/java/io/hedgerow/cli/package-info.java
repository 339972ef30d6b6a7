/** The {@code hedgerow} command: flags and printing. */
@NullMarked
package io.hedgerow.cli;

import org.jspecify.annotations.NullMarked;
