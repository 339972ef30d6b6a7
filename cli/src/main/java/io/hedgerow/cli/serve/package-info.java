/** The commands that run members: {@code serve} and {@code dev}. */
@NullMarked
package io.hedgerow.cli.serve;

import org.jspecify.annotations.NullMarked;
