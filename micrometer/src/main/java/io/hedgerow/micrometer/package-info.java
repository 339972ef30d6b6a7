/** Reports a node's measurements to Micrometer. */
@NullMarked
package io.hedgerow.micrometer;

import org.jspecify.annotations.NullMarked;
