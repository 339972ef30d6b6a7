/** Users and roles, and what they let a caller of the store do. */
@NullMarked
package io.hedgerow.kv.auth;

import org.jspecify.annotations.NullMarked;
