/** What commands of several kinds share. */
@NullMarked
package io.hedgerow.cli.common;

import org.jspecify.annotations.NullMarked;
