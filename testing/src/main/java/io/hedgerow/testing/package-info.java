/** What the tests of several modules need in order to drive real programs. It is not shipped. */
@NullMarked
package io.hedgerow.testing;

import org.jspecify.annotations.NullMarked;
