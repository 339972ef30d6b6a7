/** What the library and the programs built on it need for telling their users about files. */
@NullMarked
package io.hedgerow.files;

import org.jspecify.annotations.NullMarked;
