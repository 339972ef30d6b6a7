/** Clusters too large for one machine, measured in the simulator. */
@NullMarked
package io.hedgerow.lab.growth;

import org.jspecify.annotations.NullMarked;
