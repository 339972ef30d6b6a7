/** A group on emulated machines and links, simulated or real, and the open-loop clients that load it. */
@NullMarked
package io.hedgerow.lab.testbed;

import org.jspecify.annotations.NullMarked;
