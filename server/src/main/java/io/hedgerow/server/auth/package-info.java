/** Finding out who calls: passwords, tokens and the names in certificates. */
@NullMarked
package io.hedgerow.server.auth;

import org.jspecify.annotations.NullMarked;
