/** The log of {@code serve}, whose level, form and destinations are known only once its settings have been read. */
@NullMarked
package io.hedgerow.cli.log;

import org.jspecify.annotations.NullMarked;
