/** What an application calls and implements. */
@NullMarked
package io.hedgerow.api;

import org.jspecify.annotations.NullMarked;
