/** Experiments that compare the protocols under open-loop load, and their data and reports. */
@NullMarked
package io.hedgerow.lab.experiments;

import org.jspecify.annotations.NullMarked;
