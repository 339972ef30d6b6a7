/** The connections between members: dialling, greeting, deciding who is let in, and tracking who can be reached. */
@NullMarked
package io.hedgerow.internal.link;

import org.jspecify.annotations.NullMarked;
