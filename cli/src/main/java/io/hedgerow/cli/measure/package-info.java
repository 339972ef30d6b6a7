/** The commands that start clusters of their own, real or simulated, and report on them. */
@NullMarked
package io.hedgerow.cli.measure;

import org.jspecify.annotations.NullMarked;
