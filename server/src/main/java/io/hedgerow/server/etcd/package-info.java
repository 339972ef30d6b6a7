/** etcd's v3 services, on the key-value store: their checks, their messages and their errors. */
@NullMarked
package io.hedgerow.server.etcd;

import org.jspecify.annotations.NullMarked;
